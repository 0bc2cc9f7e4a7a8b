package io.jrxe.properties.world;

import io.jrxe.verbs.QpState;

/** One line of a world's script. No time passes between steps, unless one of them waits. */
public interface Step {
    /** The same step in a world that has only so many connections. */
    default Step within(int connections) {
        return this;
    }

    static QpName fold(QpName qp, int connections) {
        return new QpName(qp.side(), qp.connection() % connections);
    }

    record Post(QpName qp, Work work, int times) implements Step {
        @Override
        public Step within(int connections) {
            return new Post(fold(qp, connections), work, times);
        }

        @Override
        public String toString() {
            return qp + " posts " + (times == 1 ? "" : times + " x ") + work;
        }
    }

    record PostReceives() implements Step {
        @Override
        public String toString() {
            return "every QP posts its late receives";
        }
    }

    record Wait(int nanos) implements Step {
        @Override
        public String toString() {
            return "wait " + nanos + " ns";
        }
    }

    /** Lets {@code after} of a device's packets pass, and then harms each with this chance until it has hit {@code count}. */
    record Fault(Side sender, Harm harm, int after, int count, int percent) implements Step {
        public String rule() {
            return harm.rule()
                    + (after == 0 ? "" : " after=" + after)
                    + " count=" + count
                    + (percent == 100 ? "" : " rate=" + percent / 100.0);
        }

        @Override
        public String toString() {
            return "fault on " + sender + ": " + rule();
        }
    }

    /** A device's responders accept requests but send nothing, so their slots stay busy. */
    record Stall(Side side, int micros) implements Step {
        @Override
        public String toString() {
            return side + " stalls for " + micros + " us";
        }
    }

    record PortDown(Side side, int micros) implements Step {
        @Override
        public String toString() {
            return "the port of " + side + " is down for " + micros + " us";
        }
    }

    /** A bystander sends to no QP of a device, and so takes up the way there. */
    record Burst(int bystander, Side target, int priority, int kibibytes) implements Step {}

    /** A cable or a switch fails and returns. {@code part} counts through them, round and round. */
    record Outage(int part, int micros) implements Step {}

    /** A device pauses its switch. */
    record Storm(Side side, int micros) implements Step {}

    /** To SQD, ERR or RESET. A QP stays in SQD until it is resized or the script ends. */
    record Move(QpName qp, QpState state) implements Step {
        @Override
        public Step within(int connections) {
            return new Move(fold(qp, connections), state);
        }

        @Override
        public String toString() {
            return qp + " moves to " + state;
        }
    }

    /** Calls the helpers that move a QP to ERR and take its completions. */
    record Drain(QpName qp) implements Step {
        @Override
        public Step within(int connections) {
            return new Drain(fold(qp, connections));
        }

        @Override
        public String toString() {
            return qp + " calls both drain helpers";
        }
    }

    record ResizeCompletionQueues() implements Step {
        @Override
        public String toString() {
            return "every CQ is half emptied, shrinks to what it holds, and grows again";
        }
    }

    record CongestionNotice(QpName qp) implements Step {
        @Override
        public Step within(int connections) {
            return new CongestionNotice(fold(qp, connections));
        }

        @Override
        public String toString() {
            return qp + " gets a CNP";
        }
    }

    /** Drains the send queue, changes both depths while the peer goes on sending, and returns to RTS. */
    record Resize(QpName qp, Depths depths) implements Step {
        @Override
        public Step within(int connections) {
            return new Resize(fold(qp, connections), depths);
        }

        @Override
        public String toString() {
            return qp + " drains and changes to " + depths;
        }
    }

    /** Resets both ends, lets their packets die out, and connects them as at first: same PSNs, new memory. */
    record Reconnect(int connection) implements Step {
        @Override
        public Step within(int connections) {
            return new Reconnect(connection % connections);
        }

        @Override
        public String toString() {
            return "connection " + connection + " is reset and made again";
        }
    }
}
