/* Reads the port's state as a Go program does, with system calls that no preloaded library sees. */
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void)
{
    char state[32];
    int file = syscall(SYS_openat, AT_FDCWD, "/sys/class/infiniband/rxe0/ports/1/state", O_RDONLY);
    ssize_t length = read(file, state, sizeof state);
    return length <= 0 || write(STDOUT_FILENO, state, length) != length;
}
