package io.jrxe.analyzer.vantage;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.stream.Route;
import io.jrxe.wire.Syndrome;
import io.jrxe.wire.cm.CmField;
import io.jrxe.wire.cm.CmType;
import io.jrxe.wire.cm.CmView;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Finds routes whose answers come before their requests, as when each direction has a tap with a clock of its own. */
final class OrderSurvey {
    private final Sample<Exchange> sample = new Sample<>();

    /** The requests that demand an answer with one PSN or CM id, and those answers. */
    private static final class Exchange {
        final Route back;
        final Times requests = new Times();
        final Times answers = new Times();

        Exchange(Route back) {
            this.back = back;
        }

        /** With more answers than requests the capture has missed a request, which explains any order. */
        boolean isMatched() {
            return answers.count > 0 && answers.count <= requests.count;
        }

        long lead() {
            long first = requests.first - answers.first;
            return answers.count == requests.count ? Math.max(first, requests.last - answers.last) : first;
        }
    }

    private static final class Times {
        int count;
        long first;
        long last;

        void add(long nanos) {
            first = count++ == 0 ? nanos : first;
            last = nanos;
        }
    }

    void accept(Packet packet) {
        CmView cm = packet.isManagement() ? packet.cm() : null;
        if (cm != null) {
            CmType type = cm.type();
            if (type == CmType.REQ || type == CmType.REP) {
                note(packet, false, ~cm.get(CmField.LOCAL_COMM_ID));
            }
            if (type == CmType.REP || type == CmType.RTU) {
                note(packet, true, ~cm.get(CmField.REMOTE_COMM_ID));
            }
        } else if (!packet.isResponse()) {
            if (packet.ackRequest() || packet.needsResource()) {
                note(packet, false, packet.psn());
            }
        } else if (packet.startsMessage() && Syndrome.kind(packet.syndrome()) == Syndrome.Kind.ACK) {
            note(packet, true, packet.psn());
        }
    }

    private void note(Packet packet, boolean answer, long number) {
        Route own = Route.of(packet.envelope());
        Route back = answer ? own.hosts() : own.reversedHosts();
        long key = (((long) back.hashCode() << 32) + number) * 0x9E37_79B9_7F4A_7C15L;
        // Two devices at one address share a clock.
        if (own.port() == 0 && sample.takes(key) && !packet.verdict().isBad()) {
            Exchange exchange = sample.entry(key, unused -> new Exchange(back));
            (answer ? exchange.answers : exchange.requests).add(packet.nanos());
        }
    }

    /** For each such route, the most by which an answer leads. */
    Map<Route, Long> finish() {
        Map<Route, List<Exchange>> byRoute = new LinkedHashMap<>();
        sample.values()
                .forEach(each -> byRoute.computeIfAbsent(each.back, unused -> new ArrayList<>())
                        .add(each));
        Map<Route, Long> leads = new LinkedHashMap<>();
        byRoute.forEach((route, exchanges) -> {
            long matched = exchanges.stream().filter(Exchange::isMatched).count();
            List<Long> early = exchanges.stream()
                    .filter(Exchange::isMatched)
                    .map(Exchange::lead)
                    .filter(lead -> lead > 0)
                    .toList();
            // Here and there an answer leads because the capture missed the first sending of its request.
            if (!early.isEmpty()
                    && (early.size() == matched || (early.size() > 1 && 2L * early.size() >= matched))
                    && !answersOneAhead(exchanges)) {
                leads.put(route, Collections.max(early));
            }
        });
        return leads;
    }

    /** A faulty responder that names the next PSN leaves the first request without an answer, and the last answer without a request. */
    private boolean answersOneAhead(List<Exchange> exchanges) {
        return sample.isComplete()
                && exchanges.get(0).answers.count == 0
                && exchanges.get(exchanges.size() - 1).requests.count == 0;
    }
}
