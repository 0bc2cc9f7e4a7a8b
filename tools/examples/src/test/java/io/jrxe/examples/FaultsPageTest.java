package io.jrxe.examples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.jrxe.engine.RxeDevice;
import io.jrxe.engine.fault.FaultRule;
import io.jrxe.engine.fault.InjectedFault;
import io.jrxe.junit.Host;
import io.jrxe.junit.RdmaTest;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.VerbsException;
import io.jrxe.wire.Opcode;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;

/** The code in docs/guide/faults.md. */
class FaultsPageTest {
    @RdmaTest
    void losesTheSecondAck(Host client, Host server) {
        RxeDevice device = server.device();
        InjectedFault lostAck =
                device.inject(FaultRule.drop().opcode(Opcode.RC_ACKNOWLEDGE).nth(2));
        InjectedFault noMemory = device.inject("fail call=reg_mr errno=ENOMEM");

        for (int i = 0; i < 2; i++) {
            client.post(SendWr.write(i, server.remote(0), client.sge(0, 8)));
            client.assertCompletion().succeeded();
        }
        assertThrows(VerbsException.class, () -> server.pd().regMr(ByteBuffer.allocate(8)));
        assertEquals(List.of(1L, 1L), List.of(lostAck.fired(), noMemory.fired()));
    }

    @RdmaTest
    void holdsAnAck(Host client, Host server) {
        InjectedFault hold = server.inject("hold");
        client.post(SendWr.write(1, server.remote(0), client.put(0, "hello")));
        client.assertNoCompletion(Duration.ofMillis(10));
        assertEquals("hello", server.text(0, 5)); // written, though the client cannot know yet
        hold.releaseNext();
        client.assertCompletion().succeeded();
    }
}
