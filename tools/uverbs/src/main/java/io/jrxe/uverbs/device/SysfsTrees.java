package io.jrxe.uverbs.device;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** The {@link Sysfs} of each host. A tree has hundreds of files, so it is made when its host gets its first process. */
public final class SysfsTrees {
    private final Path runDirectory;
    private final Map<Host, Sysfs> trees = new HashMap<>();

    public SysfsTrees(Path runDirectory) {
        this.runDirectory = runDirectory;
    }

    /** {@code run_directory.c} knows this layout. */
    public static Path rootOf(Path runDirectory, Host host) {
        return host.isInLab() ? runDirectory.resolve("hosts").resolve(host.name) : runDirectory;
    }

    public Sysfs of(Host host) throws IOException {
        Sysfs tree = trees.get(host);
        if (tree == null) {
            tree = new Sysfs(rootOf(runDirectory, host), host);
            tree.create();
            trees.put(host, tree);
        }
        return tree;
    }

    public void refresh(boolean withCounters) throws IOException {
        for (Sysfs tree : trees.values()) {
            if (withCounters) {
                tree.refresh();
            } else {
                tree.refreshPorts();
            }
        }
    }
}
