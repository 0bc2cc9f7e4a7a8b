/* Each call of the C library that takes a path, on the device's files. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <wordexp.h>

#include "support/files_kit.h"

#define ATTRIBUTE DEVICE_FOLDER "/node_type"
#define MISSING DEVICE_FOLDER "/missing"
#define PKEYS PORT_FOLDER "/pkeys"

/* The subject is the call as it is written here. */
#define TRY(call) observe_success(#call, (call) >= 0)

enum { NOBODY = 65534 };

/* What programs call that were built with _FORTIFY_SOURCE. */
int __open_2(const char *path, int flags);
ssize_t __readlink_chk(const char *path, char *target, size_t size, size_t room);
ssize_t __readlinkat_chk(int at, const char *path, char *target, size_t size, size_t room);
char *__realpath_chk(const char *path, char *resolved, size_t room);

static const char *or_error(const char *result)
{
    return result ? result : error_name(errno);
}

SCENARIO(looking)
{
    char buffer[PATH_MAX];
    struct statvfs volume;
    TRY(access(ATTRIBUTE, R_OK));
    TRY(access(ATTRIBUTE, X_OK));
    TRY(access(MISSING, F_OK));
    TRY(eaccess(VERBS_FILE, R_OK | W_OK));
    TRY(faccessat(AT_FDCWD, CM_FILE, R_OK | W_OK, AT_EACCESS));
    TRY(readlink(DEVICE_FOLDER, buffer, sizeof buffer));
    TRY(readlink(VERBS_FILE, buffer, sizeof buffer));
    TRY(__readlink_chk(DEVICE_FOLDER, buffer, 100, sizeof buffer));
    TRY(__readlinkat_chk(AT_FDCWD, DEVICE_FOLDER, buffer, 100, sizeof buffer));
    TRY(listxattr(ATTRIBUTE, buffer, sizeof buffer));
    TRY(pathconf(ATTRIBUTE, _PC_NAME_MAX));
    TRY(statvfs(ATTRIBUTE, &volume));
    TRY(statvfs(MISSING, &volume));
    TRY(inotify_add_watch(inotify_init(), "/dev/infiniband", IN_CREATE));

    struct statfs file_system;
    MUST(statfs(DEVICE_FOLDER, &file_system) == 0);
    observe("statfs", "type %lx", file_system.f_type);
}

SCENARIO(status)
{
    const char *paths[] = {ATTRIBUTE,
                           DEVICE_FOLDER,
                           DEVICE_FOLDER "/",
                           DEVICE_FOLDER "/.",
                           ATTRIBUTE "/",
                           ATTRIBUTE "/..",
                           MISSING,
                           MISSING "/../node_type",
                           VERBS_FILE,
                           CM_FILE,
                           "/dev/../dev/infiniband/./uverbs0",
                           "/sys/class/infiniband/../net",
                           DEVICE_FOLDER "/../../net/lo",
                           DEVICE_FOLDER "/../../../../class/net/lo",
                           "/sys/class/infiniband_mad",
                           "/sys/class/infinibandit"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        struct stat status;
        struct statx extended;
        observe(text("stat %s", paths[i]), "%s", stat(paths[i], &status) == 0 ? describe(&status) : error_name(errno));
        observe(text("lstat %s", paths[i]), "%s",
                lstat(paths[i], &status) == 0 ? describe(&status) : error_name(errno));
        if (statx(AT_FDCWD, paths[i], 0, STATX_BASIC_STATS, &extended) == 0)
            observe(text("statx %s", paths[i]), "mode %o device %u:%u", extended.stx_mode, extended.stx_rdev_major,
                    extended.stx_rdev_minor);
    }
}

SCENARIO(no_path)
{
    const char *volatile nothing = NULL;
    struct stat status;
    struct statx extended;
    TRY(open(nothing, O_RDONLY));
    TRY(open(nothing, O_WRONLY));
    TRY(stat(nothing, &status));
    TRY(statx(AT_FDCWD, nothing, 0, STATX_BASIC_STATS, &extended));
    TRY(access(nothing, F_OK));
    TRY(unlink(nothing));
    TRY(open("", O_RDONLY));
}

SCENARIO(resolving)
{
    char buffer[PATH_MAX];
    observe("realpath", "%s", or_error(realpath(ATTRIBUTE, buffer)));
    observe("realpath of a device", "%s", or_error(realpath(VERBS_FILE, NULL)));
    observe("realpath of a missing file", "%s", or_error(realpath(MISSING, buffer)));
    observe("realpath of the subsystem", "%s", or_error(realpath(DEVICE_FOLDER "/subsystem", buffer)));
    observe("__realpath_chk", "%s", or_error(__realpath_chk("/sys/dev/char/231:192", buffer, sizeof buffer)));
    observe("canonicalize_file_name", "%s", or_error(canonicalize_file_name(DEVICE_FOLDER)));
    MUST(chdir(PORT_FOLDER) == 0);
    observe("getcwd", "%s", or_error(getcwd(buffer, sizeof buffer)));
    observe("get_current_dir_name", "%s", or_error(get_current_dir_name()));
    observe("realpath of a relative path", "%s", or_error(realpath("../../node_type", buffer)));
    MUST(chdir("../../../..") == 0);
    observe("getcwd after climbing out", "%s", or_error(getcwd(buffer, sizeof buffer)));
    TRY(access("net/lo", F_OK));
}

SCENARIO(opening)
{
    observe("open64", "%s", rest_of(open64(ATTRIBUTE, O_RDONLY)));
    observe("__open_2", "%s", rest_of(__open_2(ATTRIBUTE, O_RDONLY)));
    observe("fopen", "%s", rest_of(fileno(fopen(ATTRIBUTE, "re"))));
    observe("freopen", "%s", rest_of(fileno(freopen(ATTRIBUTE, "r", stdin))));
    observe("openat from O_PATH", "%s", rest_of(openat(open(DEVICE_FOLDER, O_PATH), "node_type", O_RDONLY)));
    TRY(open(ATTRIBUTE, O_WRONLY));
    TRY(open(ATTRIBUTE, O_RDWR));
    TRY(open(ATTRIBUTE, O_RDONLY | O_DIRECTORY));
    TRY(open(ATTRIBUTE, O_WRONLY | O_CREAT | O_EXCL, 0644));
    TRY(open(DEVICE_FOLDER, O_WRONLY));
    TRY(open(MISSING, O_WRONLY));
    TRY(open(VERBS_FILE, O_RDONLY | O_DIRECTORY));
    TRY(open("/dev/infiniband/uverbs1", O_RDWR));
    TRY(creat(MISSING, 0644));
    for (const char **mode = (const char *[]){"w", "r+", NULL}; *mode; mode++) {
        FILE *stream = fopen(ATTRIBUTE, *mode);
        observe_success(text("fopen for %s", *mode), stream != NULL);
        if (stream)
            fclose(stream);
    }
    MUST(chdir(DEVICE_FOLDER) == 0);
    TRY(open("node_type", O_WRONLY | O_TRUNC));
    observe("what it holds afterwards", "%s", content_of("node_type"));

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, ATTRIBUTE, O_RDONLY, 0);
    posix_spawn_file_actions_addchdir_np(&actions, PORT_FOLDER);
    pid_t child;
    int status;
    MUST(posix_spawnp(&child, "sh", &actions, NULL, (char *[]){"sh", "-c", "grep -q CA && test -f state", NULL},
                      environ) == 0);
    MUST(waitpid(child, &status, 0) == child);
    observe("posix_spawn with file actions", "status %d", status);
}

SCENARIO(changing_as_a_plain_user)
{
    MUST(setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
    TRY(mkdir("/dev/infiniband", 0755));
    TRY(mkdir(MISSING, 0755));
    TRY(mkfifo(MISSING, 0644));
    TRY(symlink("node_type", MISSING));
    TRY(unlink(ATTRIBUTE));
    TRY(unlink(MISSING));
    TRY(unlinkat(open(DEVICE_FOLDER, O_PATH), "node_type", 0));
    TRY(remove(VERBS_FILE));
    TRY(rmdir(PKEYS));
    TRY(rename(ATTRIBUTE, MISSING));
    TRY(truncate(ATTRIBUTE, 0));
    TRY(chmod(VERBS_FILE, 0600));
    TRY(chmod(MISSING, 0600));
    TRY(chown(CM_FILE, NOBODY, NOBODY));
    TRY(utimes(ATTRIBUTE, (struct timeval[2]){0}));
    TRY(access(ATTRIBUTE, W_OK));
    observe("what it holds afterwards", "%s", content_of(ATTRIBUTE));
}

static int visit(const char *path, const struct stat *status, int type, struct FTW *place)
{
    observe(text("nftw %s", path), "%s, type %d, level %d, name %s", describe(status), type, place->level,
            path + place->base);
    return 0;
}

static int visit_plainly(const char *path, const struct stat *status, int type)
{
    observe(text("ftw %s", path), "%s, type %d", describe(status), type);
    return 0;
}

SCENARIO(walking)
{
    struct dirent **entries;
    observe("scandir", "%d entries", scandir(PKEYS, &entries, NULL, alphasort));
    observe("scandirat", "%d entries", scandirat(open("/sys/class", O_PATH), "infiniband", &entries, NULL, alphasort));
    TRY(nftw(PKEYS "/", visit, 4, FTW_PHYS));
    TRY(nftw("/sys/class//infiniband", visit, 4, FTW_PHYS | FTW_DEPTH));
    TRY(nftw(MISSING, visit, 4, 0));
    TRY(ftw(PKEYS, visit_plainly, 4));

    FTS *walk = fts_open((char *[]){PKEYS, NULL}, FTS_PHYSICAL, NULL);
    MUST(walk);
    for (const FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_F) {
            observe("fts finds", "%s %s", entry->fts_name, content_of(entry->fts_accpath));
            observe("fts_path begins with the given path", "%d", strncmp(entry->fts_path, PKEYS, strlen(PKEYS)) == 0);
        }
    }
    fts_close(walk);
}

SCENARIO(patterns)
{
    const char *patterns[] = {"/sys/class/infiniband/*/ports/*", "/sys/class/infini*", "/sys/class/*/rxe0",
                              "/dev/inf*/*", "/sys/class/infiniband/mlx*"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        glob_t found;
        bool matches = glob(patterns[i], GLOB_MARK, NULL, &found) == 0;
        observe(text("glob %zu", i), "%zu, from %s", matches ? found.gl_pathc : 0,
                matches ? found.gl_pathv[0] : "none");
    }
    wordexp_t words;
    MUST(wordexp("/sys/class/infiniband/r?e0", &words, 0) == 0);
    observe("wordexp", "%s", words.we_wordv[0]);
}

static int count_in(DIR *listing, const char *name, int *type)
{
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (strcmp(entry->d_name, name) == 0) {
            count++;
            *type = entry->d_type;
        }
    }
    return count;
}

static int is_infiniband(const struct dirent *entry)
{
    return strcmp(entry->d_name, "infiniband") == 0;
}

SCENARIO(listing_from_outside)
{
    const struct {
        const char *folder, *name;
    } entries[] = {{"/sys/class", "infiniband"},   {"/sys/class", "infiniband_verbs"},
                   {"/sys/class/misc", "rdma_cm"}, {"/sys/devices/virtual", "infiniband"},
                   {"/dev", "infiniband"},         {"/dev/infiniband", "uverbs0"},
                   {"/sys", "infiniband"}};
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        DIR *listing = opendir(entries[i].folder);
        MUST(listing);
        int type = 0;
        int first = count_in(listing, entries[i].name, &type), after_end = count_in(listing, entries[i].name, &type);
        rewinddir(listing);
        int again = count_in(listing, entries[i].name, &type);
        observe(text("%s in %s", entries[i].name, entries[i].folder), "%d, past the end %d, after a rewind %d, type %d",
                first, after_end, again, type);
        closedir(listing);
    }
    struct dirent **found;
    observe("scandir of /sys/class finds infiniband", "%d", scandir("/sys/class", &found, is_infiniband, NULL));
}

SCENARIO(a_link_into_the_tree)
{
    char folder[] = "/tmp/link-XXXXXX";
    MUST(mkdtemp(folder) && chdir(folder) == 0 && symlink(DEVICE_FOLDER, "device") == 0);
    observe("read through it", "%s", content_of("device/node_type"));
    MUST(unlink("device") == 0 && rmdir(folder) == 0);
}
