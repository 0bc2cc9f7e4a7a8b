#include "watcher.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { STATUS_WITHOUT_DEVICE = 125, LOOK_AGAIN_NANOS = 200000000 };

static pthread_t thread;
static _Atomic pid_t started_in; /* a forked child does not have the thread */
static _Atomic int dismissed;
static bool (*has_gone)(void);

/* After the main thread's pthread_exit a process lasts until its last thread ends, and this one must not count. */
static bool is_last_thread(void)
{
    enum { LINKS_OF_A_FOLDER = 2, MAIN_THREAD_AND_THIS = 2 };
    struct stat tasks;
    char first;
    return syscall(SYS_newfstatat, AT_FDCWD, "/proc/self/task", &tasks, 0) == 0 &&
           tasks.st_nlink == LINKS_OF_A_FOLDER + MAIN_THREAD_AND_THIS &&
           syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", &first, 1) < 0 && errno == ENOENT;
}

static void *watch(void *unused)
{
    while (!dismissed && !is_last_thread()) {
        if (has_gone()) {
            dprintf(STDERR_FILENO, "jrxe run: the device's process has gone, so %s[%d] is ended too\n",
                    program_invocation_short_name, getpid());
            _exit(STATUS_WITHOUT_DEVICE);
        }
        syscall(SYS_futex, &dismissed, FUTEX_WAIT, 0, &(struct timespec){.tv_nsec = LOOK_AGAIN_NANOS}, NULL, 0);
    }
    return unused;
}

void watcher_start(bool (*daemon_has_gone)(void))
{
    if (started_in == getpid())
        return;
    has_gone = daemon_has_gone;
    sigset_t all, earlier;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &earlier);
    if (pthread_create(&thread, NULL, watch, NULL) == 0)
        started_in = getpid();
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
}

/* A thread that is left running shows as a leak in the program's own memory checks. */
__attribute__((destructor)) static void dismiss(void)
{
    if (started_in != getpid() || pthread_equal(thread, pthread_self()))
        return;
    dismissed = true;
    syscall(SYS_futex, &dismissed, FUTEX_WAKE, 1, NULL, NULL, 0);
    pthread_join(thread, NULL);
}
