/* These functions run between vfork and exec, so they take no lock and allocate nothing. */
#include "executable.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The program headers and notes of an ELF file lie well within this. */
enum { HEAD_BYTES = 8192 };

struct image {
    const char *bytes;
    size_t size;
};

/* The calls are bare, as the shim's own wrappers may talk to the daemon. */
static bool status_of(const char *path, struct stat *status)
{
    return syscall(SYS_newfstatat, AT_FDCWD, path, status, 0) == 0 && S_ISREG(status->st_mode);
}

static bool examine(const char *path, bool (*test)(struct image))
{
    struct stat status;
    if (!status_of(path, &status) || (size_t)status.st_size < sizeof(Elf64_Ehdr))
        return false;
    int file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    void *bytes = (void *)syscall(SYS_mmap, NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    syscall(SYS_close, file);
    if (bytes == MAP_FAILED)
        return false;
    bool result = memcmp(bytes, ELFMAG, SELFMAG) == 0 && test((struct image){bytes, status.st_size});
    syscall(SYS_munmap, bytes, status.st_size);
    return result;
}

static bool mentions(struct image image, const char *text)
{
    return memmem(image.bytes, image.size, text, strlen(text)) != NULL;
}

static bool is_static(struct image image)
{
    Elf64_Ehdr header;
    memcpy(&header, image.bytes, sizeof header);
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_phoff > image.size ||
        header.e_phnum * sizeof(Elf64_Phdr) > image.size - header.e_phoff)
        return false;
    for (size_t i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        memcpy(&segment, image.bytes + header.e_phoff + i * sizeof segment, sizeof segment);
        if (segment.p_type == PT_INTERP)
            return false;
    }
    return true;
}

/* Go's linker leaves a note of type 4 under its name, which holds the build's id. */
static bool is_go(struct image image)
{
    static const char note[] = "\4\0\0\0Go\0";
    return memmem(image.bytes, image.size < HEAD_BYTES ? image.size : HEAD_BYTES, note, sizeof note) != NULL;
}

static bool names_verbs(struct image image)
{
    return mentions(image, "libibverbs.so") || mentions(image, "librdmacm.so");
}

static bool reads_sysfs_directly(struct image image)
{
    return (is_static(image) || is_go(image)) && mentions(image, "class/infiniband");
}

bool executable_gains_capabilities(const char *path)
{
    return getuid() != 0 && syscall(SYS_getxattr, path, "security.capability", NULL, 0) > 0;
}

bool executable_changes_user(const char *path)
{
    struct stat status;
    return status_of(path, &status) && (((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
                                        ((status.st_mode & S_ISGID) && status.st_gid != getgid()));
}

bool executable_uses_verbs(const char *path)
{
    return examine(path, names_verbs);
}

bool executable_reads_sysfs_directly(const char *path)
{
    return examine(path, reads_sysfs_directly);
}
