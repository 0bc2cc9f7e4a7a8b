package io.jrxe.engine.device.verbs;

import io.jrxe.engine.fault.VerbsCall;
import io.jrxe.verbs.AddressHandle;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Limit;

final class AddressVectorHandle extends Handle implements AddressHandle {
    final ProtectionDomainHandle pd;

    private final AddressVector vector;

    AddressVectorHandle(ProtectionDomainHandle pd, AddressVector vector) {
        super(pd.device);
        device.adapter.addresses.check(vector, true);
        device.adapter.limits.requireRoom("address handles", device.addressHandles, Limit.MAX_AH);
        this.pd = pd;
        this.vector = vector;
        device.addressHandles++;
        pd.users++;
    }

    @Override
    public AddressVector addressVector() {
        return vector;
    }

    @Override
    public void close() {
        close(VerbsCall.DESTROY_AH);
    }

    @Override
    public String toString() {
        return "an address handle for " + vector;
    }

    @Override
    protected void release() {
        device.addressHandles--;
        pd.users--;
    }
}
