package io.jrxe.properties.hostile;

import io.jrxe.properties.monitor.Field;
import io.jrxe.properties.monitor.Frame;
import io.jrxe.verbs.MemoryRegion;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** One change to a packet that a real peer has sent. */
public sealed interface Edit {
    void applyTo(Frame frame, Function<Subject.Target, MemoryRegion> regions);

    /** Picks among the fields that the packet has, from the last, so that the extension headers come first. */
    private static Field pick(Frame frame, int choice) {
        List<Field> fields = frame.fields();
        return fields.get(fields.size() - 1 - choice % fields.size());
    }

    record AddToField(int choice, long amount) implements Edit {
        @Override
        public void applyTo(Frame frame, Function<Subject.Target, MemoryRegion> regions) {
            Field field = pick(frame, choice);
            frame.set(field, frame.get(field) + amount);
        }
    }

    record SetField(Field field, long value) implements Edit {
        @Override
        public void applyTo(Frame frame, Function<Subject.Target, MemoryRegion> regions) {
            frame.set(field, value);
        }
    }

    record ShiftPsn(int by) implements Edit {
        @Override
        public void applyTo(Frame frame, Function<Subject.Target, MemoryRegion> regions) {
            frame.set(Field.PSN, frame.get(Field.PSN) + by);
        }
    }

    record ResizePayload(int by) implements Edit {
        @Override
        public void applyTo(Frame frame, Function<Subject.Target, MemoryRegion> regions) {
            frame.payload(Arrays.copyOf(frame.payload(), Math.max(0, frame.payload().length + by)));
        }
    }

    /** Aims at an edge of one of the subject's regions, with its true key. */
    record Aim(Subject.Target target, boolean atEnd, int by) implements Edit {
        @Override
        public void applyTo(Frame frame, Function<Subject.Target, MemoryRegion> regions) {
            MemoryRegion region = regions.apply(target);
            long edge = atEnd ? region.length() - Math.max(Long.BYTES, frame.get(Field.LENGTH)) : 0;
            frame.set(Field.REMOTE_KEY, region.rkey()).set(Field.ADDRESS, region.address() + edge + by);
        }
    }
}
