package io.jrxe.engine.device.verbs;

import io.jrxe.engine.core.memory.FastKey;
import io.jrxe.engine.core.transport.config.Feature;
import io.jrxe.engine.core.transport.config.Limits;
import io.jrxe.engine.fault.VerbsCall;
import io.jrxe.verbs.FastRegion;
import io.jrxe.verbs.Limit;
import java.util.Objects;

final class FastRegionHandle extends Handle implements FastRegion {
    private final ProtectionDomainHandle pd;
    private final Type type;
    private final int maxPages;
    private final FastKey key;
    private final RegionUseCheck useCheck = new RegionUseCheck();

    FastRegionHandle(ProtectionDomainHandle pd, Type type, int maxPages) {
        super(pd.device);
        Limits limits = device.adapter.limits;
        limits.require(Feature.FAST_REGISTRATION);
        limits.requireWithin("max_num_sg", maxPages, Limit.MAX_FAST_REG_PAGE_LIST_LEN);
        Limits.requireRange("max_num_sg", maxPages, 1, limits.get(Limit.MAX_FAST_REG_PAGE_LIST_LEN));
        limits.requireRoom("memory regions", device.regions.keys.size(), Limit.MAX_MR);
        this.pd = pd;
        this.type = Objects.requireNonNull(type, "type");
        this.maxPages = maxPages;
        this.key = device.regions.keys.allocate(pd.domain, device.regions::memoryOf);
        pd.users++;
    }

    @Override
    public Type type() {
        return type;
    }

    @Override
    public int maxPages() {
        return maxPages;
    }

    @Override
    public int key() {
        return driver.read(key::key);
    }

    @Override
    public boolean isValid() {
        return driver.read(key::isValid);
    }

    @Override
    public void close() {
        close(VerbsCall.DEREG_MR);
    }

    @Override
    public String toString() {
        return "fast region 0x" + Integer.toHexString(key.key());
    }

    @Override
    public void beforeClose() {
        if (key.isValid()) {
            useCheck.beforeClose(this, pd, key.key());
        }
    }

    @Override
    protected void release() {
        device.regions.keys.deallocate(key);
        pd.users--;
    }
}
