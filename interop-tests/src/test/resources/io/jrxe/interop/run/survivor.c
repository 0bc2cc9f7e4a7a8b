/* Opens the device once the main thread has called pthread_exit, which empties most of /proc/PID. */
#include "endpoint.h"

#include <pthread.h>

static void *survive(void *unused)
{
    char first;
    while (readlink("/proc/self/exe", &first, 1) > 0)
        usleep(1000);
    open_endpoint(4096);
    /* A region this large is checked against the list of mappings. */
    open_endpoint(8 << 20);
    puts("the device works");
    return unused;
}

int main(void)
{
    pthread_t thread;
    MUST(pthread_create(&thread, NULL, survive, NULL) == 0);
    pthread_exit(NULL);
}
