package io.jrxe.engine.core.transport;

/** Why a request cannot be executed. */
record Violation(ResponderFault fault, String explanation) {}
