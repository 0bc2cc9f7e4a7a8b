package io.jrxe.interop.run;

/** Libfabric 1.17's rxm crashes if the last message and the disconnect both arrive while its thread is off the processor. */
final class RxmCrash {
    private RxmCrash() {}

    /** Repeats a test once after a segmentation fault in that library. Any other failure stands. */
    static void repeatOnce(Runnable test) {
        try {
            test.run();
        } catch (AssertionError e) {
            String message = String.valueOf(e.getMessage());
            if (!message.matches("(?s).*terminated with signal 11 .*Backtrace:\\s+\\S+/libfabric\\.so.*")) {
                throw e;
            }
            System.out.println("repeated after a crash in libfabric: " + message);
            test.run();
        }
    }
}
