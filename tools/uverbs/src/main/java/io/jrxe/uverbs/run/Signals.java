package io.jrxe.uverbs.run;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/** Handles signals until it is closed. The JDK's class for that is supported, but naming it is a compiler warning. */
final class Signals implements AutoCloseable {
    private final Map<Object, Object> earlierHandlers = new LinkedHashMap<>();
    private final Method handle;

    /** Names are without "SIG". The handler gets the number, each time on a new thread. */
    Signals(List<String> names, IntConsumer handler) {
        try {
            Class<?> signalType = Class.forName("sun.misc.Signal");
            Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
            this.handle = signalType.getMethod("handle", signalType, handlerType);
            MethodHandle accept = MethodHandles.publicLookup()
                    .findVirtual(Consumer.class, "accept", MethodType.methodType(void.class, Object.class));
            for (String name : names) {
                Object signal = signalType.getConstructor(String.class).newInstance(name);
                int number = (Integer) signalType.getMethod("getNumber").invoke(signal);
                Consumer<Object> onSignal = raised -> handler.accept(number);
                Object proxy = MethodHandleProxies.asInterfaceInstance(handlerType, accept.bindTo(onSignal));
                earlierHandlers.put(signal, handle.invoke(null, signal, proxy));
            }
        } catch (ReflectiveOperationException e) {
            throw new CannotRun("this JVM cannot pass signals on; it needs jdk.unsupported, and no -Xrs: " + e);
        }
    }

    @Override
    public void close() {
        try {
            for (Map.Entry<Object, Object> earlier : earlierHandlers.entrySet()) {
                handle.invoke(null, earlier.getKey(), earlier.getValue());
            }
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("a signal that had our handler cannot have its own back", e);
        }
    }
}
