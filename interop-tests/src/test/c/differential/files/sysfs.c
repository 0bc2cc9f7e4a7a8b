/* What sysfs holds for the device, and when its counters move. */
#include <arpa/inet.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <rdma/rdma_cma.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "support/files_kit.h"

#define SENT PORT_FOLDER "/hw_counters/sent_pkts"

enum { LAST_GID_SHOWN = 3 };

static int is_shown(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && atoi(entry->d_name) <= LAST_GID_SHOWN;
}

/* Other programs have used the device before, so a counter shows only as a number. */
static const char *value_of(const char *path)
{
    const char *content = content_of(path);
    bool counts = (strstr(path, "counters/") || strstr(path, "/cm_")) && !strstr(path, "lifespan");
    size_t digits = strspn(content + 1, "0123456789");
    return counts && digits > 0 && strcmp(content + 1 + digits, "/]") == 0 ? "a number" : content;
}

static void show(const char *path, const char *name)
{
    struct stat status;
    char target[256] = "";
    MUST(lstat(path, &status) == 0);
    if (S_ISLNK(status.st_mode)) {
        MUST(readlink(path, target, sizeof target - 1) > 0);
        observe(name, "link to %s", target);
        return;
    }
    observe(name, "%s%s%s", describe(&status), S_ISREG(status.st_mode) ? ": " : "",
            S_ISREG(status.st_mode) ? value_of(path) : "");
    struct dirent **entries;
    bool descends = S_ISDIR(status.st_mode) && !strstr(path, "/power") && !strstr(path, "rxe0/device");
    int count = descends ? scandir(path, &entries, is_shown, alphasort) : 0;
    for (int i = 0; i < count; i++) {
        char inner_path[1024], inner_name[1024];
        snprintf(inner_path, sizeof inner_path, "%s/%s", path, entries[i]->d_name);
        snprintf(inner_name, sizeof inner_name, "%s/%s", name, entries[i]->d_name);
        show(inner_path, inner_name);
    }
}

SCENARIO(tree)
{
    const char *roots[] = {"/sys/class/infiniband", "/sys/class/infiniband_verbs", "/sys/class/misc/rdma_cm",
                           "/sys/dev/char/231:192", "/sys/dev/char/10:260",        "/dev/infiniband"};
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        show(roots[i], roots[i]);
    show("/sys/devices/virtual/infiniband/rxe0", "rxe0");
    show("/sys/devices/virtual/infiniband_verbs/uverbs0", "uverbs0");
    show("/sys/devices/virtual/misc/rdma_cm", "rdma_cm");

    struct dirent **entries;
    observe("files in gids", "%d", scandir(PORT_FOLDER "/gids", &entries, NULL, NULL) - 2);
}

SCENARIO(paths_that_the_library_gives)
{
    const struct ibv_device *device = open_device()->device;
    observe("ibdev_path", "%s", device->ibdev_path);
    observe("dev_path", "%s", device->dev_path);
}

/* Linux keeps the values for a few milliseconds. */
static void move_counter(struct loop loop)
{
    write_and_wait(loop);
    for (long until = now_millis() + 30; now_millis() < until;)
        usleep(5000);
}

static long number_in(const char *content)
{
    return atol(content + 1);
}

static long by_seek_and_read(FILE *file)
{
    MUST(lseek(fileno(file), 0, SEEK_SET) == 0);
    return number_in(rest_of(fileno(file)));
}

static long by_pread(FILE *file)
{
    char digits[32] = "";
    MUST(pread(fileno(file), digits, sizeof digits - 1, 0) > 0);
    return atol(digits);
}

static long by_readv(FILE *file)
{
    char digits[32] = "";
    MUST(lseek(fileno(file), 0, SEEK_SET) == 0 && readv(fileno(file), &(struct iovec){digits, 31}, 1) > 0);
    return atol(digits);
}

static long by_preadv2(FILE *file)
{
    char digits[32] = "";
    MUST(preadv2(fileno(file), &(struct iovec){digits, 31}, 1, 0, 0) > 0);
    return atol(digits);
}

static long by_duplicate(FILE *file)
{
    char digits[32] = "";
    int copy = dup(fileno(file));
    MUST(pread(copy, digits, sizeof digits - 1, 0) > 0 && close(copy) == 0);
    return atol(digits);
}

/* Without the flush, the C library would serve the stream from its buffer. */
static void start_again(FILE *file)
{
    fflush(file);
    rewind(file);
}

static long by_fscanf(FILE *file)
{
    long value;
    MUST(fscanf(file, "%ld", &value) == 1);
    start_again(file);
    return value;
}

static long by_fgets(FILE *file)
{
    char digits[32];
    MUST(fgets(digits, sizeof digits, file));
    start_again(file);
    return atol(digits);
}

static long by_fread(FILE *file)
{
    char digits[32] = "";
    MUST(fread(digits, 1, sizeof digits - 1, file) > 0);
    start_again(file);
    return atol(digits);
}

static long by_getline(FILE *file)
{
    static char *line;
    static size_t room;
    MUST(getline(&line, &room, file) > 0);
    start_again(file);
    return atol(line);
}

static long by_getc_unlocked(FILE *file)
{
    long value = 0;
    for (int digit; (digit = getc_unlocked(file)) != '\n';)
        value = value * 10 + digit - '0';
    start_again(file);
    return value;
}

SCENARIO(reading_again)
{
    const struct {
        const char *name;
        long (*read)(FILE *file);
    } ways[] = {{"lseek and read", by_seek_and_read},
                {"pread", by_pread},
                {"readv", by_readv},
                {"preadv2", by_preadv2},
                {"a duplicate", by_duplicate},
                {"fscanf", by_fscanf},
                {"fgets", by_fgets},
                {"fread", by_fread},
                {"getline", by_getline},
                {"getc_unlocked", by_getc_unlocked}};
    struct loop loop = make_loop(open_device(), NULL);
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        FILE *file = fopen(SENT, "r");
        MUST(file);
        long before = ways[i].read(file);
        move_counter(loop);
        observe(text("moves for %s", ways[i].name), "%d", ways[i].read(file) > before);
        fclose(file);
    }
}

SCENARIO(a_value_is_taken_at_the_first_read)
{
    struct loop loop = make_loop(open_device(), NULL);
    long before = number_in(content_of(SENT));
    int file = open(SENT, O_RDONLY);
    move_counter(loop);
    long now = number_in(content_of(SENT));
    char digits[32] = "";
    MUST(now > before && read(file, digits, 1) == 1);
    for (int i = 0; i < 10; i++)
        write_and_wait(loop);
    move_counter(loop);
    MUST(number_in(content_of(SENT)) > now && read(file, digits + 1, sizeof digits - 2) > 0);
    observe("digits read apart belong together", "%d", atol(digits) == now);
    observe("after the end", "%s", rest_of(file));

    struct stat by_path, by_descriptor;
    MUST(stat(SENT, &by_path) == 0 && fstat(file, &by_descriptor) == 0);
    observe("the inode stays", "%d", by_path.st_ino == by_descriptor.st_ino);
}

SCENARIO(a_descriptor_that_comes_through_exec)
{
    struct loop loop = make_loop(open_device(), NULL);
    int file = open(SENT, O_RDONLY);
    long before = number_in(content_of(SENT)), after = 0;
    move_counter(loop);
    FILE *shell = popen(text("read value <&%d; echo $value", file), "r");
    MUST(shell && fscanf(shell, "%ld", &after) == 1 && pclose(shell) == 0);
    observe("moves", "%d", after > before);
    observe("left for the parent", "%s", rest_of(file));
}

SCENARIO(spellings_of_a_counter)
{
    const struct {
        const char *folder, *path;
    } spellings[] = {
        {"/", "/sys//class/infiniband/rxe0//ports/1/./hw_counters/sent_pkts"},
        {"/", "/sys/devices/virtual/infiniband/rxe0/ports/1/hw_counters/sent_pkts"},
        {"/", "/sys/class/net/../infiniband/rxe0/ports/../ports/1/hw_counters/sent_pkts"},
        {"/", "/sys/class/net/lo/subsystem/../infiniband/rxe0/ports/1/hw_counters/sent_pkts"},
        {"/", "/proc/self/root" SENT},
        {"/", SENT + 1},
        {"/sys/class", "infiniband/rxe0/ports/1/hw_counters/sent_pkts"},
        {"/sys/class/net", "../infiniband/rxe0/ports/1/hw_counters/sent_pkts"},
        {PORT_FOLDER "/hw_counters", "sent_pkts"},
        {PORT_FOLDER "/gids", "../hw_counters/sent_pkts"},
    };
    struct loop loop = make_loop(open_device(), NULL);
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        long before = number_in(content_of(SENT));
        move_counter(loop);
        int folder = open(spellings[i].folder, O_RDONLY | O_DIRECTORY);
        long by_openat = number_in(rest_of(openat(folder, spellings[i].path, O_RDONLY)));
        move_counter(loop);
        MUST(chdir(spellings[i].folder) == 0);
        observe(text("%s from %s", spellings[i].path, spellings[i].folder), "moves for openat %d, for open %d",
                by_openat > before, number_in(content_of(spellings[i].path)) > by_openat);
    }
}

SCENARIO(cm_messages_are_counted)
{
    const char *counters[] = {"cm_tx_msgs/req", "cm_rx_msgs/req",    "cm_tx_msgs/rej",      "cm_rx_msgs/rej",
                              "cm_tx_msgs/rep", "cm_tx_retries/req", "cm_rx_duplicates/req"};
    long before[COUNT_OF(counters)];
    for (size_t i = 0; i < COUNT_OF(counters); i++)
        before[i] = number_in(content_of(text(PORT_FOLDER "/%s", counters[i])));

    struct sockaddr_in nobody = {AF_INET, htons(7999), {inet_addr(IPV4_ADDRESS)}, {0}};
    struct ibv_qp_init_attr init = usual_qp(IBV_QPT_RC, NULL, NULL);
    struct rdma_cm_id *id;
    MUST(rdma_create_id(NULL, &id, NULL, RDMA_PS_TCP) == 0);
    MUST(rdma_resolve_addr(id, NULL, (struct sockaddr *)&nobody, PATIENCE_MILLIS) == 0);
    MUST(rdma_resolve_route(id, PATIENCE_MILLIS) == 0 && rdma_create_qp(id, NULL, &init) == 0);
    observe_success("connecting to a port without a listener", rdma_connect(id, NULL) == 0);

    for (size_t i = 0; i < COUNT_OF(counters); i++)
        observe(counters[i], "+%ld", number_in(content_of(text(PORT_FOLDER "/%s", counters[i]))) - before[i]);
}
