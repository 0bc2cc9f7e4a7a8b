package io.jrxe.cli.doctor;

import io.jrxe.cli.support.Syntax;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;

/** The kernel's settings that a device depends on. */
final class KernelSettings {
    private static final long WANTED_SOCKET_BUFFER = 4 << 20;

    private KernelSettings() {}

    /** The scope is absent without Yama. */
    static SystemCheck memoryAccess(OptionalLong ptraceScope, boolean root) {
        long scope = ptraceScope.orElse(0);
        String found = ptraceScope.isEmpty() ? "no Yama restriction" : "kernel.yama.ptrace_scope is " + scope;
        if (scope <= 1 || (scope == 2 && root)) {
            return SystemCheck.ok("memory", found);
        }
        return SystemCheck.problem(
                "memory",
                found + ", so jrxe may not reach a program's registered memory",
                "sysctl kernel.yama.ptrace_scope=1" + (scope > 2 ? ", in /etc/sysctl.d and after a reboot" : ""));
    }

    static SystemCheck socketBuffer(OptionalLong most) {
        if (most.isEmpty()) {
            return SystemCheck.ok("buffers", "net.core.rmem_max is hidden in this network namespace");
        }
        String found = "net.core.rmem_max is " + most.getAsLong();
        return most.getAsLong() >= WANTED_SOCKET_BUFFER
                ? SystemCheck.ok("buffers", found)
                : SystemCheck.warning(
                        "buffers",
                        found + ", which slows large transfers with --bind",
                        "sysctl net.core.rmem_max=" + WANTED_SOCKET_BUFFER);
    }

    /** Binds for a moment, and sends nothing. */
    static SystemCheck udpPort(InetSocketAddress address) {
        try {
            new DatagramSocket(address).close();
            return SystemCheck.ok("port", "UDP " + Syntax.describe(address) + " is free");
        } catch (SocketException e) {
            return SystemCheck.warning(
                    "port",
                    "UDP " + Syntax.describe(address) + " cannot be bound (" + e.getMessage()
                            + "), which matters only with --bind",
                    "stop the other device (for Linux's: rmmod rdma_rxe), or bind another address or port");
        }
    }

    static OptionalLong read(String name) {
        try (BufferedReader file = Files.newBufferedReader(Path.of("/proc/sys", name.replace('.', '/')))) {
            return OptionalLong.of(Long.parseLong(file.readLine()));
        } catch (IOException | NumberFormatException e) {
            return OptionalLong.empty();
        }
    }
}
