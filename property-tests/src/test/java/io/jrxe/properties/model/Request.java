package io.jrxe.properties.model;

import io.jrxe.properties.world.Flaw;
import io.jrxe.properties.world.Verb;
import io.jrxe.properties.world.Work;
import java.util.BitSet;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.SplittableRandom;

/** One posted work request, with its numbers worked out. PSNs here count from 0 at the start of the connection. */
public final class Request {
    public final long id;
    public final Work work;
    public final Verb verb;
    public final int index;
    public final int length;
    public final int firstPsn;
    public final int packets;
    public final boolean signaled;

    /** Its own memory: the data of a SEND or WRITE, or room for a response. */
    public final Area local;

    /** What {@link #local} held when the request was posted. */
    public final byte[] data;

    /** The memory of its receive, which is empty if it takes none. */
    public final Area receive;

    /** How many requests the application already knew to be finished when it posted this one. */
    public final int finishedBefore;

    public final int immediate;
    public final long swapOrAdd;

    /** The word's first value, so that a compare succeeds exactly if nothing has changed it. */
    public final long compare;

    /** The window that its key belongs to, and which of that window's keys it is. */
    public final WindowModel window;

    public final int generation;

    /** How many requests before it are messages, which the MSN counts. */
    final int messagesBefore;

    /** Its packets that reached the responder in their turn while their key was open, and while it was not. */
    final BitSet foundOpen = new BitSet();

    final BitSet foundClosed = new BitSet();

    /** Whether its bind or invalidation had to succeed. Empty until it is carried out. */
    public Optional<Boolean> windowChanged = Optional.empty();

    public long remoteAddress;
    public int remoteKey;
    /** Present on XRC. */
    public OptionalInt remoteSrq = OptionalInt.empty();

    public boolean receivePosted;
    public boolean receiveWasLate;

    Request(long id, Work work, Direction direction) {
        this.id = id;
        this.work = work;
        verb = work.verb();
        index = direction.requests.size();
        length = work.size().at(direction.mtu);
        firstPsn = direction.postedPsns();
        packets =
                verb.isLocal() ? 0 : verb == Verb.FLUSH ? 1 : Math.max(1, (length + direction.mtu - 1) / direction.mtu);
        window = (verb.isLocal() ? direction.requester : direction.responder).window(work.key());
        generation = window.keyFor(work);
        messagesBefore = direction.messages();
        signaled = !work.has(Work.Option.UNSIGNALED) || direction.requester.settings.signalsAll();
        finishedBefore = direction.knownFinished;
        local = new Area(id, verb == Verb.FLUSH ? 0 : length, work.pieces());
        data = local.before();
        receive = new Area(~id, receiveLength(), work.pieces());
        SplittableRandom operands = new SplittableRandom(id << 32);
        immediate = operands.nextInt();
        swapOrAdd = operands.nextLong();
        compare = verb.isAtomic() ? direction.responder.word(direction.granted.before(), work.offset()) : 0;
    }

    public boolean usesWindow() {
        return work.needsKey() && work.key().isLeased();
    }

    /** Whether no window stands in its way at this moment. */
    public boolean keyIsOpen() {
        return !usesWindow() || window.opensTo(this);
    }

    public void onArrivedInTurn(int packet) {
        (keyIsOpen() ? foundOpen : foundClosed).set(packet);
    }

    public boolean wasLetIn() {
        return foundOpen.get(0);
    }

    /** Carries out its bind or invalidation in the model, and returns whether that succeeds. */
    public boolean changeWindow() {
        windowChanged = Optional.of(verb == Verb.BIND ? window.bind(this) : window.invalidate(this));
        return windowChanged.orElseThrow();
    }

    public boolean failedToChangeWindow() {
        return !windowChanged.orElse(true);
    }

    /** A READ or atomic needs its lkey only when the response comes. */
    boolean cannotBeSent() {
        return work.flaw() == Flaw.BAD_LOCAL_KEY && !verb.fetches();
    }

    public int endPsn() {
        return firstPsn + packets;
    }

    @Override
    public String toString() {
        return "wr_id " + id + " (" + work + ")";
    }

    private int receiveLength() {
        boolean roomy = work.has(Work.Option.ROOMY_RECEIVE);
        if (work.flaw() == Flaw.SHORT_RECEIVE) {
            return roomy ? length - 1 : length / 2;
        }
        return (verb == Verb.SEND ? length : 0) + (roomy ? 300 : 0);
    }
}
