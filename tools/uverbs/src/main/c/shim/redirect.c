/* Which paths are the device's, and where they really are. */
#include <errno.h>
#include <string.h>

#include "link.h"
#include "run_directory.h"
#include "shim.h"

static const char *const prefixes[] = {"/sys/class/infiniband", "/sys/class/misc/rdma_cm", "/dev/infiniband"};

const char *redirect(const char *path, char buffer[PATH_MAX])
{
    for (size_t i = 0; path && i < sizeof prefixes / sizeof *prefixes; i++) {
        if (strncmp(path, prefixes[i], strlen(prefixes[i])) == 0 && strlen(run_directory()) + strlen(path) < PATH_MAX)
            return strcat(strcpy(buffer, run_directory()), path);
    }
    return path;
}

const char *redirect_fresh(const char *path, char buffer[PATH_MAX])
{
    const char *port = path ? strstr(path, "/infiniband/rxe0/ports/1/") : NULL;
    bool changes = port && (strstr(port, "counters") || strstr(port, "state") || strstr(port, "cm_listeners"));
    if (changes && link_is_own_process()) {
        int saved = errno;
        link_call(REFRESH_SYSFS, -1, NULL, 0);
        errno = saved;
    }
    return redirect(path, buffer);
}
