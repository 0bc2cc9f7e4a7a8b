package io.jrxe.examples.rpc.server;

import io.jrxe.examples.rpc.transport.Agreement;
import io.jrxe.examples.rpc.transport.Endpoint;
import io.jrxe.examples.rpc.transport.Log;
import io.jrxe.examples.rpc.transport.Settings;
import io.jrxe.examples.rpc.wire.PrivateData;
import io.jrxe.examples.rpc.wire.TransportHeader;
import io.jrxe.examples.rpc.wire.TransportMessage;
import io.jrxe.examples.rpc.wire.XdrReader;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.ConnParam;
import io.jrxe.verbs.cm.EventChannel;
import io.jrxe.verbs.cm.PortSpace;
import java.time.Duration;
import java.util.List;

/** A server with a bug: it answers a call that has a Write chunk twice. It serves one client at a time, and only inline calls. */
public final class RepeatingServer {
    private final Dispatcher dispatcher;
    private final EventChannel events;
    private Endpoint endpoint;
    private Agreement agreement;

    public RepeatingServer(Device device, Program program, Log log) {
        dispatcher = new Dispatcher(List.of(program), log);
        events = device.createEventChannel();
        CmId listener = events.createId(PortSpace.TCP);
        listener.bind(RpcServer.PORT);
        listener.listen(1);
    }

    public boolean poll() {
        events.getEvent(Duration.ZERO).ifPresent(this::onEvent);
        try {
            return endpoint != null && serve();
        } catch (VerbsException connectionIsOver) {
            endpoint = null;
            return false;
        }
    }

    private void onEvent(CmEvent event) {
        if (event.type() == CmEvent.Type.CONNECT_REQUEST) {
            agreement = Agreement.between(PrivateData.find(event.privateData()), Settings.SERVER.offer());
            endpoint = new Endpoint(event.id(), Settings.SERVER);
            event.id()
                    .accept(ConnParam.defaults()
                            .responderResources(0)
                            .privateData(Settings.SERVER.offer().toBytes()));
        } else if (event.type() == CmEvent.Type.DISCONNECTED) {
            event.id().disconnect();
        }
    }

    private boolean serve() {
        boolean busy = endpoint.poll();
        while (endpoint.receives().hasMessage()) {
            XdrReader in = new XdrReader(endpoint.receives().take().bytes());
            TransportMessage call = TransportMessage.read(TransportHeader.read(in), in);
            for (int i = call.chunks().writes().isEmpty() ? 1 : 2; i > 0; i--) {
                var reply = dispatcher.answer(
                        call.xid(), call.inline().orElseThrow().duplicate());
                new ReplyPlan(call, reply, Settings.SERVER.credits(), agreement).send(endpoint);
            }
        }
        endpoint.sends().post();
        return busy;
    }
}
