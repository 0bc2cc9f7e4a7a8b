package io.jrxe.verbs;

/** The error numbers of refused calls, with their values on Linux. */
public enum Errno {
    EPERM(1),
    ENOENT(2),
    EINTR(4),
    EIO(5),
    EBADF(9),
    EAGAIN(11),
    ENOMEM(12),
    EACCES(13),
    EFAULT(14),
    EBUSY(16),
    ENODEV(19),
    EINVAL(22),
    EMFILE(24),
    ENOSPC(28),
    EDEADLK(35),
    ENOSYS(38),
    ENODATA(61),
    EOVERFLOW(75),
    EPROTONOSUPPORT(93),
    EOPNOTSUPP(95),
    EADDRINUSE(98),
    EADDRNOTAVAIL(99),
    ENETUNREACH(101),
    ECONNRESET(104),
    EISCONN(106),
    ETIMEDOUT(110),
    ECONNREFUSED(111),
    EHOSTUNREACH(113),
    /** A code meant to stay inside Linux, which a few calls let through to the program. */
    ENOTSUPP(524);

    private final int number;

    Errno(int number) {
        this.number = number;
    }

    /** The positive value of {@code errno}. */
    public int number() {
        return number;
    }
}
