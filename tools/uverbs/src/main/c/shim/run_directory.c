#include "run_directory.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>

static char directory[PATH_MAX];

/* From the shim's own path, so that LD_PRELOAD is the only variable that a test runner has to pass on. */
static void find_directory(void)
{
    Dl_info shim;
    const char *slash = dladdr(directory, &shim) ? strrchr(shim.dli_fname, '/') : NULL;
    if (slash && slash - shim.dli_fname < PATH_MAX)
        memcpy(directory, shim.dli_fname, slash - shim.dli_fname);
}

const char *run_directory(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_directory);
    return directory;
}
