package io.jrxe.script.run;

import io.jrxe.script.recording.Snapshot;
import io.jrxe.script.syntax.Statement;
import io.jrxe.verbs.SharedReceiveQueue;
import java.util.Deque;
import java.util.OptionalInt;

/** A declared SRQ. */
record DeclaredSrq(
        Statement declaration,
        Side side,
        SharedReceiveQueue srq,
        WorkQueue receives,
        Deque<Observation<ApplicationEvent>> events) {
    Snapshot.Srq snapshot() {
        OptionalInt number = declaration.flag("xrc") ? OptionalInt.of(srq.srqNumber()) : OptionalInt.empty();
        return new Snapshot.Srq(declaration.subject(), side.name, number, srq.limit(), receives.view());
    }
}
