package io.jrxe.verbs;

/** What a device is and can do. */
public interface DeviceAttributes {
    long nodeGuid();

    long limit(Limit limit);
}
