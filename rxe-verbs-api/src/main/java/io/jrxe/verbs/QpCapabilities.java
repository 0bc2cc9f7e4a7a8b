package io.jrxe.verbs;

/** {@code ibv_qp_cap}: the sizes of a QP's queues. A device grants exactly what is asked. */
public record QpCapabilities(int maxSendWr, int maxRecvWr, int maxSendSge, int maxRecvSge, int maxInlineData) {}
