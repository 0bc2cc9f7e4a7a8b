package io.jrxe.interop.kernel;

/** The operations that move a range of bytes. */
enum Operation {
    SEND("send", "SEND", "RECV"),
    SEND_WITH_IMMEDIATE("send", "SEND", "RECV"),
    WRITE("write", "RDMA_WRITE", ""),
    WRITE_WITH_IMMEDIATE("write", "RDMA_WRITE", "RECV_RDMA_WITH_IMM"),
    READ("read", "RDMA_READ", "");

    final String verb;
    final String sendCompletion;
    final String receiveCompletion;

    Operation(String verb, String sendCompletion, String receiveCompletion) {
        this.verb = verb;
        this.sendCompletion = sendCompletion;
        this.receiveCompletion = receiveCompletion;
    }

    boolean takesReceive() {
        return !receiveCompletion.isEmpty();
    }

    boolean hasImmediate() {
        return this == SEND_WITH_IMMEDIATE || this == WRITE_WITH_IMMEDIATE;
    }

    boolean namesRemoteMemory() {
        return this != SEND && this != SEND_WITH_IMMEDIATE;
    }
}
