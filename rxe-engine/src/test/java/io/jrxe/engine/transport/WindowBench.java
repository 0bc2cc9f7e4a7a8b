package io.jrxe.engine.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.kit.End;
import io.jrxe.engine.kit.Pair;
import io.jrxe.engine.kit.Setup;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.MemoryWindow;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.WindowBinding;
import io.jrxe.verbs.WorkCompletion;
import java.util.List;

/** A pair whose B has a type 2 window, and a region that grants peers nothing by itself. */
final class WindowBench {
    static final int TAG = 7;

    final Pair pair;
    final End a;
    final End b;
    final MemoryRegion region;
    final MemoryWindow window;

    /** 4 KiB at offset 1024, to read and write. */
    final WindowBinding binding;

    WindowBench(Setup setup) {
        pair = Pair.connected(setup);
        a = pair.a;
        b = pair.b;
        region = b.pd.regMr(b.memory, Access.LOCAL_WRITE, Access.MW_BIND);
        window = b.pd.allocMw(MemoryWindow.Type.TYPE_2);
        binding = WindowBinding.of(region, 1024, 4096, Access.REMOTE_READ, Access.REMOTE_WRITE);
    }

    SendWr bind(long wrId) {
        return SendWr.bindMw(wrId, window, TAG, binding).signaled();
    }

    SendWr invalidate(long wrId) {
        return SendWr.localInvalidate(wrId, window.rkey(TAG)).signaled();
    }

    /** Binds the window, and returns its start. */
    RemoteAddress open() {
        assertThat(runAtB(bind(100))).containsExactly("100 SUCCESS");
        return new RemoteAddress(binding.address(), window.rkey());
    }

    List<String> runAtB(SendWr... requests) {
        b.post(requests);
        pair.run();
        return b.outcomes();
    }

    /** A writes its first bytes. */
    WorkCompletion write(RemoteAddress target, int length) {
        pair.run(SendWr.write(1, target, a.region.sge(0, length)).signaled());
        return a.completions().get(0);
    }
}
