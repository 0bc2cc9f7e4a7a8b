package io.jrxe.cli.doctor;

import io.jrxe.uverbs.run.CannotRun;

/** One thing that was looked at. The fix is empty if all is well. */
record SystemCheck(String name, Status status, String found, String fix) {
    enum Status {
        OK,
        /** Most programs work, but something is missing or slow. */
        WARNING,
        /** {@code jrxe run} cannot work. */
        PROBLEM
    }

    static SystemCheck ok(String name, String found) {
        return new SystemCheck(name, Status.OK, found, "");
    }

    static SystemCheck warning(String name, String found, String fix) {
        return new SystemCheck(name, Status.WARNING, found, fix);
    }

    static SystemCheck problem(String name, String found, String fix) {
        return new SystemCheck(name, Status.PROBLEM, found, fix);
    }

    /** A refusal's message has its fix, if there is one, after a semicolon. */
    static SystemCheck problem(String name, CannotRun refusal) {
        String message = String.valueOf(refusal.getMessage());
        int end = message.lastIndexOf("; ");
        return end < 0
                ? problem(name, message, "")
                : problem(name, message.substring(0, end), message.substring(end + 2));
    }
}
