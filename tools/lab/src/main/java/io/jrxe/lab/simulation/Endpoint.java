package io.jrxe.lab.simulation;

import io.jrxe.engine.RxeDevice;
import io.jrxe.engine.provider.ForeignCompletions;
import io.jrxe.engine.provider.Provider;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.ProtectionDomain;
import java.nio.ByteBuffer;

/** An open device, with the one region that all its flows use. */
record Endpoint(RxeDevice device, Provider provider, ProtectionDomain pd, MemoryRegion region) {
    static Endpoint of(RxeDevice device, ByteBuffer memory) {
        ProtectionDomain pd = device.allocPd();
        MemoryRegion region = pd.regMr(memory, Access.LOCAL_WRITE, Access.REMOTE_WRITE, Access.REMOTE_READ);
        return new Endpoint(device, Provider.of(device), pd, region);
    }

    /** A queue that keeps nothing, but hands each completion over as it happens. */
    CompletionQueue createCq(ForeignCompletions taker) {
        CompletionQueue cq = device.createCq(1);
        provider.exclusively(() -> provider.attach(cq, taker));
        return cq;
    }
}
