package io.jrxe.properties.delivery;

import io.jrxe.properties.hostile.Edit;
import io.jrxe.properties.monitor.Datagrams;
import io.jrxe.properties.monitor.Field;
import io.jrxe.properties.monitor.Frame;
import io.jrxe.properties.monitor.Sighting;
import io.jrxe.properties.run.Rig;
import io.jrxe.properties.world.Key;
import io.jrxe.wire.Datagram;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;

/** Delivers packets that no QP has sent. */
final class Forger {
    private static final int MAD_LENGTH = 256;

    private final Rig rig;
    private final Tap tap;
    private final Set<Sighting> sightings;

    Forger(Rig rig, Tap tap, Set<Sighting> sightings) {
        this.rig = rig;
        this.tap = tap;
        this.sightings = sightings;
    }

    void forge(Terminal terminal, Deed.Forge forge) {
        if (tap.sent.isEmpty()) {
            return;
        }
        Datagram original = tap.sent.get(Math.max(0, tap.sent.size() - 1 - forge.age()));
        Frame frame = Frame.decode(original.bytes()).orElseThrow();
        if (forge.redirected()) {
            frame.set(Field.DESTINATION_QP, terminal.qp.qpNumber());
        }
        edit(frame, forge.edits(), tap.terminals.getOrDefault((int) frame.get(Field.DESTINATION_QP), terminal));
        int before = tap.completions;
        if (forge.redirected() || original.flow().destination().isMulticast()) {
            rig.deliver(terminal.party.name.side(), frame);
        } else {
            rig.fabric.deliver(Datagrams.sealed(original.flow(), frame.encode()));
        }
        sightings.add(
                tap.completions > before ? Sighting.FORGERY_COMPLETED_A_RECEIVE : Sighting.FORGERY_COMPLETED_NOTHING);
    }

    void manage(Terminal terminal, Deed.Manage manage) {
        byte[] mad = new byte[MAD_LENGTH];
        new SplittableRandom(manage.seed()).nextBytes(mad);
        // Base version 1, the CM's class and version, and the method Send.
        ByteBuffer.wrap(mad).putInt(0, 0x0107_0203).putShort(16, (short) manage.attribute());
        Frame frame = new Frame(0x64)
                .set(Field.DESTINATION_QP, 1)
                .set(Field.SOURCE_QP, 1)
                .set(Field.QUEUE_KEY, 0x8001_0000L)
                .payload(mad);
        edit(frame, manage.edits(), terminal);
        rig.deliver(terminal.party.name.side(), frame);
    }

    /** An aim is at the memory that the QP grants, or at the same memory under a key without the right. */
    private static void edit(Frame frame, List<Edit> edits, Terminal victim) {
        edits.forEach(edit ->
                edit.applyTo(frame, target -> victim.grants.region(target.writable ? Key.REGION : Key.TYPE_1_WINDOW)));
    }
}
