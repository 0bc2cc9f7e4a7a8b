package io.jrxe.engine.device.verbs;

import io.jrxe.engine.core.memory.Window;
import io.jrxe.engine.core.transport.config.Feature;
import io.jrxe.engine.fault.VerbsCall;
import io.jrxe.verbs.Limit;
import io.jrxe.verbs.MemoryWindow;
import java.util.Objects;

final class MemoryWindowHandle extends Handle implements MemoryWindow {
    private final ProtectionDomainHandle pd;
    private final Window window;

    /** The tag of the latest type 1 bind that was posted, whether or not it has been carried out. */
    int postedTag;

    MemoryWindowHandle(ProtectionDomainHandle pd, Type type) {
        super(pd.device);
        device.adapter.limits.require(type == Type.TYPE_2 ? Feature.TYPE_2_WINDOWS : Feature.WINDOWS);
        device.adapter.limits.requireRoom("memory windows", device.regions.keys.windowCount(), Limit.MAX_MW);
        this.pd = pd;
        this.window = device.regions.keys.allocate(pd.domain, Objects.requireNonNull(type, "type"));
        this.postedTag = window.key() & 0xFF;
        pd.users++;
    }

    @Override
    public Type type() {
        return window.type();
    }

    @Override
    public int rkey() {
        return driver.read(window::key);
    }

    @Override
    public boolean isBound() {
        return driver.read(window::isBound);
    }

    @Override
    public void close() {
        close(VerbsCall.DEALLOC_MW);
    }

    @Override
    public String toString() {
        return "window 0x" + Integer.toHexString(window.key());
    }

    @Override
    protected void release() {
        device.regions.keys.deallocate(window);
        pd.users--;
    }
}
