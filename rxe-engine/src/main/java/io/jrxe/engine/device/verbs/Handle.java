package io.jrxe.engine.device.verbs;

import io.jrxe.engine.fault.VerbsCall;
import io.jrxe.engine.runtime.Driver;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.VerbsException;

/** An object that belongs to a device. Its methods run under the fabric's lock, unless they take it. */
public abstract class Handle {
    public final DeviceContext device;
    public final Driver driver;

    /** How many other objects depend on this one. */
    public int users;

    /** Where the application made it, such as " from Client.java:42". Only the costly checks fill it in. */
    String origin = "";

    private boolean closed;

    protected Handle(DeviceContext device) {
        this.device = device;
        this.driver = device.driver;
    }

    /** Frees the object, whoever still uses it. */
    protected abstract void release();

    /** Such as "memory regions or QPs". */
    protected String usersName() {
        return "objects";
    }

    /** May throw to refuse the close. */
    public void beforeClose() {}

    public void onDeviceRemoved(String cause) {}

    public final boolean isClosed() {
        return closed;
    }

    protected final void requireOpen() {
        if (closed) {
            throw new VerbsException(Errno.EBADF, this + " is closed");
        }
    }

    /** What every call begins with. */
    protected final void begin(VerbsCall call) {
        requireOpen();
        device.begin(call);
    }

    /** The same for a post, which takes the lock itself so as to allocate nothing. */
    public final void beginPost(VerbsCall call) {
        driver.throwDeferred();
        begin(call);
    }

    /** Takes the lock. */
    protected final void close(VerbsCall call) {
        driver.run(() -> {
            if (!closed) {
                device.faults.onCall(call);
                if (users > 0) {
                    throw new VerbsException(
                            Errno.EBUSY,
                            this + " cannot be closed before its " + usersName() + ": " + users + " still open");
                }
                beforeClose();
                destroy();
            }
        });
    }

    public final void destroy() {
        if (closed) {
            return;
        }
        closed = true;
        release();
        device.forget(this);
        driver.signal(); // whoever waits on it must hear that it is closed
    }
}
