package io.jrxe.analyzer.vantage;

import io.jrxe.analyzer.decode.Event;
import io.jrxe.analyzer.decode.Events;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.stream.MirrorFilter;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Turns a capture into what one observer at one place would have seen. It makes up for the distortions that an earlier
 * pass has found, leaves out a mirror's copies, and surveys what remains.
 */
public final class Vantage implements Events {
    private final CopySurvey copySurvey = new CopySurvey();
    private final OrderSurvey orderSurvey = new OrderSurvey();
    private final @Nullable CopyFilter filter;
    private final MirrorFilter mirrors;

    public Vantage(Events capture, Distortions known) {
        filter = known.copies.isEmpty() ? null : new CopyFilter(capture, known.copies);
        Events single = filter == null ? capture : filter;
        mirrors = new MirrorFilter(
                known.leads.isEmpty() ? single : new Realignment(single, known.leads), copySurvey::accept);
    }

    @Override
    public @Nullable Event next() throws IOException {
        Event event = mirrors.next();
        if (event instanceof Packet packet) {
            orderSurvey.accept(packet);
        }
        return event;
    }

    /** How many packets were left out for being further sightings of another. */
    public long copies() {
        return mirrors.copies() + (filter == null ? 0 : filter.copies());
    }

    /** What is still wrong with the events that have passed. */
    public Distortions remaining() {
        return new Distortions(copySurvey.finish(), orderSurvey.finish());
    }
}
