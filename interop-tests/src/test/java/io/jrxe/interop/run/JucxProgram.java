package io.jrxe.interop.run;

import java.nio.ByteBuffer;
import java.util.Random;
import org.openucx.jucx.ucp.UcpContext;
import org.openucx.jucx.ucp.UcpEndpoint;
import org.openucx.jucx.ucp.UcpEndpointParams;
import org.openucx.jucx.ucp.UcpMemory;
import org.openucx.jucx.ucp.UcpParams;
import org.openucx.jucx.ucp.UcpRequest;
import org.openucx.jucx.ucp.UcpWorker;
import org.openucx.jucx.ucp.UcpWorkerParams;

/** Reads one worker's memory from another through UCX's Java binding. It runs under {@code jrxe run}. */
final class JucxProgram {
    static final int BYTES = 1 << 20;

    private JucxProgram() {}

    public static void main(String[] arguments) throws Exception {
        byte[] bytes = new byte[BYTES];
        new Random(1).nextBytes(bytes);
        ByteBuffer source = ByteBuffer.allocateDirect(BYTES).put(0, bytes);
        ByteBuffer copy = ByteBuffer.allocateDirect(BYTES);
        UcpContext context = new UcpContext(new UcpParams().requestRmaFeature());
        UcpWorker owner = context.newWorker(new UcpWorkerParams());
        UcpWorker reader = context.newWorker(new UcpWorkerParams());
        UcpMemory region = context.registerMemory(source);
        UcpEndpoint endpoint = reader.newEndpoint(new UcpEndpointParams().setUcpAddress(owner.getAddress()));

        UcpRequest read = endpoint.getNonBlocking(
                region.getAddress(), endpoint.unpackRemoteKey(region.getRemoteKeyBuffer()), copy, null);
        while (!read.isCompleted()) {
            reader.progress();
            owner.progress();
        }

        System.out.println(copy.equals(source) ? "the copy is equal" : "the copy differs");
    }
}
