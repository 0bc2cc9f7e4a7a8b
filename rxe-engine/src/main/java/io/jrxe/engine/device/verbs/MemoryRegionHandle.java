package io.jrxe.engine.device.verbs;

import io.jrxe.engine.core.memory.Region;
import io.jrxe.engine.fault.VerbsCall;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.VerbsException;
import java.util.Set;

final class MemoryRegionHandle extends Handle implements MemoryRegion {
    private final ProtectionDomainHandle pd;
    private final Region region;
    private final RegionUseCheck useCheck = new RegionUseCheck();

    MemoryRegionHandle(ProtectionDomainHandle pd, Region region) {
        super(pd.device);
        this.pd = pd;
        this.region = region;
        pd.users++;
    }

    @Override
    public long address() {
        return region.address();
    }

    @Override
    public long length() {
        return region.memory().length();
    }

    @Override
    public int lkey() {
        return region.key();
    }

    @Override
    public int rkey() {
        return region.key();
    }

    @Override
    public Set<Access> access() {
        return region.access();
    }

    @Override
    public void close() {
        close(VerbsCall.DEREG_MR);
    }

    @Override
    public String toString() {
        return String.format("region 0x%x (%d B at 0x%x)", region.key(), length(), address());
    }

    @Override
    public void beforeClose() {
        int windows = device.regions.keys.windowsBoundTo(region);
        if (windows > 0) {
            throw new VerbsException(
                    Errno.EBUSY, this + " cannot be closed before its windows: " + windows + " still bound");
        }
        useCheck.beforeClose(this, pd, region.key());
    }

    @Override
    protected void release() {
        device.regions.keys.deregister(region);
        pd.users--;
    }
}
