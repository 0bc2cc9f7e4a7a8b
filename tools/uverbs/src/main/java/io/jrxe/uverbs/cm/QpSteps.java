package io.jrxe.uverbs.cm;

import io.jrxe.engine.provider.ForeignCmId;
import io.jrxe.engine.provider.ForeignCmId.Stage;
import io.jrxe.engine.provider.ForeignCmId.Statement;
import io.jrxe.uverbs.abi.AhAttributes;
import io.jrxe.uverbs.abi.Codes;
import io.jrxe.uverbs.abi.QpMask;
import io.jrxe.uverbs.abi.Struct;
import io.jrxe.uverbs.cm.NativeId.Phase;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.PortSpace;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Answers {@code rdma_init_qp_attr} with an {@code ib_uverbs_qp_attr}: the step that takes a QP to a state. */
final class QpSteps {
    private static final int BYTES = 144;
    private static final Set<Access> EVERY_OPERATION = EnumSet.of(
            Access.REMOTE_WRITE,
            Access.REMOTE_READ,
            Access.REMOTE_ATOMIC,
            Access.FLUSH_GLOBAL,
            Access.FLUSH_PERSISTENT);

    private final NativeId id;
    private final Map<QpMask, Integer> values = new EnumMap<>(QpMask.class);
    private AhAttributes address = AhAttributes.NONE;

    private QpSteps(NativeId id) {
        this.id = id;
    }

    static void query(CmChannel channel, CmCommand command) {
        long response = command.responseAddress(BYTES);
        int handle = command.in.u32();
        QpState state = Codes.state(command.in.u32());
        QpSteps step = new QpSteps(channel.id(handle).requireDevice());
        step.lead(state);
        command.respond(response, step.encode(state));
    }

    private void lead(QpState state) {
        values.put(QpMask.STATE, Codes.of(state));
        if (id.space == Space.IPOIB) {
            throw new VerbsException(Errno.EADDRNOTAVAIL, "RDMA_PS_IPOIB has no Q_Key on RoCE");
        }
        // Until there are terms, Linux answers with the step to INIT, whichever state is asked for.
        if (id.isDatagram()) {
            toInit(QpMask.QKEY, PortSpace.UDP_QKEY);
            return;
        }
        if (id.phase != Phase.IN_EXCHANGE && id.phase != Phase.LISTENING) {
            toInit(QpMask.ACCESS_FLAGS, 0);
            return;
        }
        Stage stage = id.engineId.stage();
        if (stage == Stage.NONE || stage == Stage.OVER) {
            throw new VerbsException(
                    Errno.EINVAL, stage == Stage.NONE ? "a listener has no QP" : "the connection has ended");
        }
        switch (state) {
            case INIT ->
                toInit(
                        QpMask.ACCESS_FLAGS,
                        Codes.of(responderResources() == 0 ? Set.of(Access.REMOTE_WRITE) : EVERY_OPERATION));
            case RTR -> toRtr();
            case RTS -> toRts();
            default ->
                throw new VerbsException(
                        Errno.EINVAL, "a connection has attributes for INIT, RTR and RTS, but not " + state);
        }
    }

    private void toInit(QpMask rights, int value) {
        values.put(QpMask.PKEY_INDEX, 0);
        values.put(QpMask.PORT, 1);
        values.put(rights, value);
    }

    private void toRtr() {
        Route route = Objects.requireNonNull(id.route);
        address = route.address(id.device);
        values.put(QpMask.AV, 0);
        values.put(QpMask.PATH_MTU, Codes.of(route.mtu()));
        values.put(QpMask.DEST_QPN, theirs().qpNumber());
        values.put(QpMask.RQ_PSN, id.startingPsn);
        if (id.type == QpType.RC || id.type == QpType.XRC_RECV) {
            values.put(QpMask.MAX_DEST_RD_ATOMIC, responderResources());
            values.put(QpMask.MIN_RNR_TIMER, 0);
        }
    }

    private void toRts() {
        ForeignCmId.Path path = id.engineId.path().orElseThrow();
        values.put(QpMask.SQ_PSN, theirs().startingPsn());
        if (id.type == QpType.RC || id.type == QpType.XRC_SEND) {
            values.put(QpMask.RETRY_CNT, path.retryCount());
            values.put(QpMask.RNR_RETRY, theirs().rnrRetry());
            values.put(
                    QpMask.MAX_QP_RD_ATOMIC,
                    lastWord().map(Statement::initiatorDepth).orElseGet(() -> theirs().responderResources()));
        }
        if (id.type != QpType.UC) {
            values.put(QpMask.TIMEOUT, id.ackTimeout.orElse(path.ackTimeout()));
        }
    }

    private int responderResources() {
        return lastWord().map(Statement::responderResources).orElseGet(() -> theirs().initiatorDepth());
    }

    /** Our statement, if it is the later one. The later one decides the depths. */
    private Optional<Statement> lastWord() {
        return Optional.ofNullable(id.statement)
                .filter(ours -> id.isPassive() || id.engineId.peerStatement().isEmpty());
    }

    private Statement theirs() {
        return id.engineId
                .peerStatement()
                .orElseThrow(() -> new VerbsException(Errno.EINVAL, "only INIT is known before the peer has answered"));
    }

    private Struct encode(QpState state) {
        return new Struct()
                .u32(values.keySet().stream().mapToInt(QpMask::bit).sum())
                .u32(value(QpMask.STATE))
                .u32(0) // cur_qp_state
                .u32(value(QpMask.PATH_MTU))
                .u32(0) // path_mig_state
                .u32(value(QpMask.QKEY))
                .u32(state == QpState.RTR ? id.startingPsn : 0) // even where the mask leaves it out
                .u32(value(QpMask.SQ_PSN))
                .u32(value(QpMask.DEST_QPN))
                .u32(value(QpMask.ACCESS_FLAGS))
                .add(address.encode())
                .add(AhAttributes.NONE.encode())
                .zeros(20) // capabilities
                .u16(value(QpMask.PKEY_INDEX))
                .zeros(4) // alt_pkey_index, en_sqd_async_notify, sq_draining
                .u8(value(QpMask.MAX_QP_RD_ATOMIC))
                .u8(value(QpMask.MAX_DEST_RD_ATOMIC))
                .u8(value(QpMask.MIN_RNR_TIMER))
                .u8(value(QpMask.PORT))
                .u8(value(QpMask.TIMEOUT))
                .u8(value(QpMask.RETRY_CNT))
                .u8(value(QpMask.RNR_RETRY))
                .padTo(BYTES);
    }

    private int value(QpMask attribute) {
        return values.getOrDefault(attribute, 0);
    }
}
