package io.jrxe.analyzer.replay;

import io.jrxe.analyzer.summary.Handshake;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Two nodes and the work that one posts: the message that a finding is about, and as few neighbours as it needs. */
final class Stage {
    /** What a script's QP has unless it is told otherwise. */
    private static final int DEFAULT_DEPTH = 16;

    final Excerpt excerpt;
    final Work struck;
    final List<Work> before = new ArrayList<>();
    final List<Work> after = new ArrayList<>();
    final int mtu;

    private Stage(Excerpt excerpt, Work struck) {
        this.excerpt = excerpt;
        this.struck = struck;
        mtu = excerpt.mtu();
    }

    /** Takes at most so many messages on either side. Null if the capture lacks the message itself. */
    static @Nullable Stage of(Excerpt excerpt, int earlier, int later) {
        List<Work> all = Work.of(excerpt);
        int index = all.stream().takeWhile(work -> !work.covers(0)).toList().size();
        if (index == all.size()) {
            return null;
        }
        Stage stage = new Stage(excerpt, all.get(index).shortened());
        Work edge = stage.struck;
        for (int i = index - 1; i >= Math.max(0, index - earlier); i--) {
            edge = all.get(i).beside(edge, false);
            stage.before.add(0, edge);
        }
        edge = stage.struck;
        for (Work work : all.subList(index + 1, Math.min(all.size(), index + 1 + later))) {
            edge = work.beside(edge, true);
            stage.after.add(edge);
        }
        return stage;
    }

    List<Work> all() {
        List<Work> all = new ArrayList<>(before);
        all.add(struck);
        all.addAll(after);
        return all;
    }

    static int count(List<Work> work, Predicate<Work> test) {
        return (int) work.stream().filter(test).count();
    }

    /** A receive for every message that takes one. */
    String receives() {
        return receives(count(all(), Work::takesReceive));
    }

    String receives(int count) {
        int size = all().stream()
                .filter(Work::takesReceive)
                .mapToInt(work -> work.length(mtu))
                .max()
                .orElse(0);
        return count == 0 ? "" : " recv=" + count + (size > 4096 ? " recv_size=" + size : "");
    }

    ScriptText declare(String title, String requester, String responder) {
        return declareRequester(title, requester).line("node responder" + (isLarge() ? " size=128k" : "") + responder);
    }

    ScriptText declareRequester(String title, String attributes) {
        Handshake handshake = excerpt.connection.handshake();
        int timeout = excerpt.requester.work().impliedTimeout();
        timeout = timeout < 0 && handshake != null ? handshake.ackTimeout() : timeout;
        int depth = count(all(), work -> work.operation().needsResponderResource());
        return new ScriptText(excerpt.finding, title)
                .line("node requester mtu=" + mtu + " sq_psn="
                        + excerpt.psn(all().get(0).first())
                        + (timeout > 0 ? " timeout=" + timeout : "")
                        + (depth > DEFAULT_DEPTH ? " ord=" + depth : "")
                        + attributes);
    }

    /** The size of the responder's region. */
    int regionSize() {
        return isLarge() ? 128 * 1024 : 64 * 1024;
    }

    private boolean isLarge() {
        return all().stream().anyMatch(work -> work.length(mtu) > 64 * 1024);
    }

    /** Posts all the work, with further fields for the message that the finding is about. */
    void post(ScriptText script, String fields) {
        script.counted(all().stream()
                .map(work -> "post requester " + work.verb()
                        + (work.verb().matches("SEND|WRITE|READ") ? " length=" + work.length(mtu) : "")
                        + (work.immediate() ? " imm=1" : "")
                        + (work.equals(struck) ? fields : ""))
                .toList());
    }

    /** Expects the work before the message to succeed, and all after it to be flushed unless it succeeds too. */
    void complete(ScriptText script, String status) {
        List<String> lines = new ArrayList<>();
        before.forEach(work -> lines.add(completion(work, "SUCCESS")));
        lines.add(completion(struck, status));
        after.forEach(work -> lines.add(completion(work, status.equals("SUCCESS") ? status : "WR_FLUSH_ERR")));
        script.counted(lines);
    }

    private static String completion(Work work, String status) {
        return "expect completion requester " + work.verb() + " " + status;
    }

    /** The line that waits for the request packet with this offset in the message. */
    String request(int offset) {
        return "requester > responder ... " + struck.packetName(offset) + " psn=" + excerpt.psn(offset);
    }

    String response(String name, int offset) {
        return "responder > requester ... " + name + " psn=" + excerpt.psn(offset);
    }
}
