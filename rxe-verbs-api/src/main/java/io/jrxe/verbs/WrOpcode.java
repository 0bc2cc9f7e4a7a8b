package io.jrxe.verbs;

/** {@code ibv_wr_opcode}. Immediate data is a property of the {@link SendWr}, not an opcode of its own. */
public enum WrOpcode {
    SEND,
    RDMA_WRITE,
    RDMA_READ,
    ATOMIC_CMP_AND_SWP,
    ATOMIC_FETCH_AND_ADD
}
