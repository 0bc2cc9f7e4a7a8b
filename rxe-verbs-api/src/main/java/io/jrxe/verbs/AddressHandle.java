package io.jrxe.verbs;

/** {@code ibv_ah}: where datagrams go. Work that is already posted is not affected by closing it. */
public interface AddressHandle extends AutoCloseable {
    AddressVector addressVector();

    @Override
    void close();
}
