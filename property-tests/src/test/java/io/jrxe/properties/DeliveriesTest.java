package io.jrxe.properties;

import static io.jrxe.properties.monitor.Sighting.*;
import static net.jqwik.api.EdgeCasesMode.NONE;

import io.jrxe.properties.delivery.Deliveries;
import io.jrxe.properties.delivery.DeliveryRun;
import io.jrxe.properties.delivery.DeliveryWorld;
import io.jrxe.properties.monitor.Sighting;
import java.util.Set;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.statistics.StatisticsReport;

/** The properties of UC, UD and shared receive queues. Every world is held to all of them; each generator stresses one. */
@StatisticsReport(onFailureOnly = true)
class DeliveriesTest {
    @Property(tries = 1000, edgeCases = NONE)
    void eachSharedReceiveIsUsedOnceAndNoneIsFlushed(@ForAll("sharing") DeliveryWorld world) {
        Set<Sighting> seen = DeliveryRun.check(world);

        Coverage.require(
                seen,
                5,
                SRQ_USED_BY_SEVERAL,
                SRQ_LIMIT_REACHED,
                SRQ_RESIZED_IN_USE,
                SRQ_RESIZE_REFUSED,
                SRQ_FULL,
                SRQ_OUTLIVED_A_QP,
                SHARED_RECEIVE_ABANDONED);
    }

    @Property(tries = 1000, edgeCases = NONE)
    void aUcMessageArrivesWholeOrNotAtAll(@ForAll("unreliableConnected") DeliveryWorld world) {
        Set<Sighting> seen = DeliveryRun.check(world);

        Coverage.require(seen, 5, LONG_UC_MESSAGE_DELIVERED, UC_MESSAGE_BROKEN_OFF, UC_PACKET_REFUSED, RECEIVED_IN_SQE);
        Coverage.require(seen, 2, SENT_AFTER_SQE);
    }

    @Property(tries = 1000, edgeCases = NONE)
    void aDatagramReachesExactlyTheQpsThatItNames(@ForAll("datagrams") DeliveryWorld world) {
        Set<Sighting> seen = DeliveryRun.check(world);

        Coverage.require(
                seen,
                5,
                DATAGRAM_DELIVERED,
                MULTICAST_DELIVERED,
                WRONG_QUEUE_KEY,
                OWN_QUEUE_KEY_ASKED_FOR,
                DATAGRAM_TOO_LONG_FOR_RECEIVE,
                OVERSIZED_DATAGRAM_SUCCEEDED);
        Coverage.require(seen, 1, RECEIVED_IN_SQE, SENT_AFTER_SQE);
    }

    @Property(tries = 1000, edgeCases = NONE)
    void forgedPacketsDoOnlyWhatTheRulesAllow(@ForAll("hostile") DeliveryWorld world) {
        Set<Sighting> seen = DeliveryRun.check(world);

        Coverage.require(
                seen, 5, FORGERY_COMPLETED_A_RECEIVE, FORGERY_COMPLETED_NOTHING, UC_PACKET_REFUSED, QP_1_ANSWERED);
    }

    @Provide
    Arbitrary<DeliveryWorld> sharing() {
        return Deliveries.sharing();
    }

    @Provide
    Arbitrary<DeliveryWorld> unreliableConnected() {
        return Deliveries.unreliableConnected();
    }

    @Provide
    Arbitrary<DeliveryWorld> datagrams() {
        return Deliveries.datagrams();
    }

    @Provide
    Arbitrary<DeliveryWorld> hostile() {
        return Deliveries.hostile();
    }
}
