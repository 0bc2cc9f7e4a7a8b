#include "run_directory.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>

static char directory[PATH_MAX], shim_directory[PATH_MAX];
static const char *own_host = "";

/* From the shim's own path, so that LD_PRELOAD is the only variable that a test runner has to pass on. */
static void find_directory(void)
{
    Dl_info shim;
    const char *slash = dladdr(directory, &shim) ? strrchr(shim.dli_fname, '/') : NULL;
    if (slash && slash - shim.dli_fname < PATH_MAX)
        memcpy(shim_directory, shim.dli_fname, slash - shim.dli_fname);
    strcpy(directory, shim_directory);
#ifdef JRXE_LAB
    char *last = strrchr(directory, '/');
    size_t length = strlen("/hosts");
    if (last && last >= directory + length && strncmp(last - length, "/hosts", length) == 0) {
        *(last - length) = '\0';
        own_host = last + 1;
    }
#endif
}

const char *run_directory(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_directory);
    return directory;
}

const char *host_directory(void)
{
    run_directory();
    return shim_directory;
}

const char *host_name(void)
{
    run_directory();
    return own_host;
}
