package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.support.KernelLab;
import io.jrxe.interop.support.KernelLabExtension;
import io.jrxe.interop.support.Result;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Ubuntu lets a user's process reach only its descendants' memory. The lab's kernel can be set to do the same. */
@ExtendWith(KernelLabExtension.class)
class YamaIT {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    private static final String SCOPE = "/proc/sys/kernel/yama/ptrace_scope";

    /** The last line shows that Yama does stop a process that is no ancestor. */
    private static final String PROGRAMS = """
            transfer 1
            setsid -f rping -s -a 127.0.0.1
            until grep -qx 7174 /sys/class/infiniband/rxe0/ports/1/cm_listeners; do sleep 0.1; done
            rping -c -a 127.0.0.1 -C 3 -V -v
            head -c 1 /proc/$$/mem 2>&1 || true
            """;

    @Test
    void aUsersProgramsWorkWithPtraceScopeOne(KernelLab lab) {
        SANDBOX.compile("transfer", "transfer", "-libverbs");
        // The guest has a /var/tmp of its own.
        Path folder = SANDBOX.file("");
        lab.host("cp", "-a", folder, lab.exchange()).output();
        lab.guest("cp", "-a", lab.exchange().resolve(folder.getFileName()), folder)
                .output();
        lab.guest("sh", "-c", "echo 1 > " + SCOPE).output();
        try {
            Result result = lab.guest(SANDBOX.unprivileged(Sandbox.USER, SANDBOX.jrxe("run", "sh", "-ec", PROGRAMS)))
                    .within(Duration.ofMinutes(15))
                    .run();

            assertThat(result.assertSuccess().out()).contains("moved and checked", "rdma-ping-2:", "Permission denied");
            assertThat(result.err()).contains("4 processes used rxe0");
        } finally {
            lab.guest("sh", "-c", "echo 0 > " + SCOPE).output();
        }
    }
}
