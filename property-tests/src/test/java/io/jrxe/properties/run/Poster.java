package io.jrxe.properties.run;

import io.jrxe.properties.model.Area;
import io.jrxe.properties.model.Direction;
import io.jrxe.properties.model.Party;
import io.jrxe.properties.model.Request;
import io.jrxe.properties.world.Flaw;
import io.jrxe.properties.world.Work;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.Sge;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.Stream;

/** Gives one direction's requests their memory and keys, flaws included, and turns them into work requests. */
final class Poster {
    private final Direction direction;
    private final ProtectionDomain local;
    private final ProtectionDomain remote;
    private final MemoryRegion window;

    Poster(Direction direction, ProtectionDomain local, ProtectionDomain remote) {
        this.direction = direction;
        this.local = local;
        this.remote = remote;
        this.window = remote.regMr(windowMemory(), Access.all());
    }

    SendWr workRequest(Request request, ByteBuffer inlineData) {
        Work work = request.work;
        RemoteAddress target = target(request);
        request.remoteAddress = target.address();
        request.remoteKey = target.rkey();
        Sge[] sges = entries(request.local, local, direction.requester, work.flaw() == Flaw.BAD_LOCAL_KEY);
        boolean inline = work.has(Work.Option.INLINE);
        long id = request.id;
        SendWr made = switch (request.verb) {
            case SEND -> inline ? SendWr.sendInline(id, inlineData) : SendWr.send(id, sges);
            case WRITE -> inline ? SendWr.writeInline(id, target, inlineData) : SendWr.write(id, target, sges);
            case READ -> SendWr.read(id, target, sges);
            case FETCH_ADD -> SendWr.fetchAdd(id, target, request.swapOrAdd, sges[0]);
            case COMPARE_SWAP -> SendWr.compareSwap(id, target, request.compare, request.swapOrAdd, sges[0]);
        };
        made = work.has(Work.Option.UNSIGNALED) ? made : made.signaled();
        made = work.has(Work.Option.FENCED) ? made.fenced() : made;
        made = work.has(Work.Option.SOLICITED) ? made.solicited() : made;
        return work.has(Work.Option.IMMEDIATE) ? made.withImmediate(request.immediate) : made;
    }

    /** It has the same wr_id as the request that it awaits. */
    RecvWr receive(Request request) {
        boolean badKey = request.work.flaw() == Flaw.BAD_RECEIVE_KEY;
        return RecvWr.of(request.id, entries(request.receive, remote, direction.responder, badKey));
    }

    private RemoteAddress target(Request request) {
        int offset = request.work.offset();
        int least = request.verb.isAtomic() ? Long.BYTES : 1;
        return switch (request.work.flaw()) {
            case NONE, BAD_LOCAL_KEY, SHORT_RECEIVE, BAD_RECEIVE_KEY ->
                window.remote().plus(offset);
            case MISALIGNED -> window.remote().plus(offset + 4L);
            case PAST_THE_END -> window.remote().plus(window.length() - request.length + least);
            case BEFORE_THE_START -> window.remote().plus(-least);
            case REGION_LACKS_THE_RIGHT -> {
                Access needed = request.verb.right().orElseThrow();
                Access[] others =
                        Stream.of(Access.all()).filter(right -> right != needed).toArray(Access[]::new);
                yield remote.regMr(windowMemory(), others).remote().plus(offset);
            }
            case REGION_IN_ANOTHER_PD ->
                remote.device()
                        .allocPd()
                        .regMr(windowMemory(), Access.all())
                        .remote()
                        .plus(offset);
            case REGION_DEREGISTERED -> {
                try (MemoryRegion region = remote.regMr(windowMemory(), Access.all())) {
                    yield region.remote().plus(offset);
                }
            }
        };
    }

    /** The region ends exactly at the guards. */
    private ByteBuffer windowMemory() {
        Area area = direction.window;
        return area.buffer().slice(area.start(0), area.length()).order(direction.responder.order);
    }

    /** The region includes the guards, so only the entries' own bounds protect them. */
    private static Sge[] entries(Area area, ProtectionDomain domain, Party owner, boolean badKey) {
        MemoryRegion region = domain.regMr(area.buffer().order(owner.order), Access.LOCAL_WRITE);
        Sge[] entries = new Sge[area.pieces()];
        Arrays.setAll(entries, piece -> region.sge(area.start(piece), area.length(piece)));
        if (badKey) {
            region.close();
        }
        return entries;
    }
}
