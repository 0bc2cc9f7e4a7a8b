/* A stream reads by calls inside the C library, so an attribute must be renewed before any call that may fill one. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "attributes.h"
#include "shim.h"

#undef fread_unlocked
#undef getc

static void before_fill(FILE *stream)
{
    if (!attributes_in_use)
        return;
    int saved = errno;
    attribute_before_read(fileno(stream));
    errno = saved;
}

#define READS(type, name, parameters, arguments)                                                                       \
    EXPORT type name parameters                                                                                        \
    {                                                                                                                  \
        before_fill(stream);                                                                                           \
        return NEXT(name) arguments;                                                                                   \
    }

/* The headers map fscanf to the name for one C standard or another, so these are defined by their symbols. */
#define SCANS(name, list_name)                                                                                         \
    EXPORT int own_##list_name(FILE *stream, const char *format, va_list rest) __asm__(#list_name);                    \
    EXPORT int own_##name(FILE *stream, const char *format, ...) __asm__(#name);                                       \
    int own_##list_name(FILE *stream, const char *format, va_list rest)                                                \
    {                                                                                                                  \
        before_fill(stream);                                                                                           \
        return NEXT(list_name)(stream, format, rest);                                                                  \
    }                                                                                                                  \
    int own_##name(FILE *stream, const char *format, ...)                                                              \
    {                                                                                                                  \
        va_list rest;                                                                                                  \
        va_start(rest, format);                                                                                        \
        int result = own_##list_name(stream, format, rest);                                                            \
        va_end(rest);                                                                                                  \
        return result;                                                                                                 \
    }

READS(int, fgetc, (FILE * stream), (stream))
READS(int, getc, (FILE * stream), (stream))
READS(char *, fgets, (char *line, int size, FILE *stream), (line, size, stream))
READS(char *, fgets_unlocked, (char *line, int size, FILE *stream), (line, size, stream))
READS(size_t, fread, (void *items, size_t size, size_t count, FILE *stream), (items, size, count, stream))
READS(size_t, fread_unlocked, (void *items, size_t size, size_t count, FILE *stream), (items, size, count, stream))
READS(ssize_t, getline, (char **line, size_t *size, FILE *stream), (line, size, stream))
READS(ssize_t, getdelim, (char **line, size_t *size, int end, FILE *stream), (line, size, end, stream))
SCANS(fscanf, vfscanf)

#ifdef __GLIBC__
/* The inline forms of getc_unlocked and getline call the first two. */
READS(int, __uflow, (FILE * stream), (stream))
READS(ssize_t, __getdelim, (char **line, size_t *size, int end, FILE *stream), (line, size, end, stream))
READS(char *, __fgets_chk, (char *line, size_t room, int size, FILE *stream), (line, room, size, stream))
READS(size_t, __fread_chk, (void *items, size_t room, size_t size, size_t count, FILE *stream),
      (items, room, size, count, stream))

int __isoc99_vfscanf(FILE *stream, const char *format, va_list rest);
SCANS(__isoc99_fscanf, __isoc99_vfscanf)
#if __GLIBC_PREREQ(2, 38)
int __isoc23_vfscanf(FILE *stream, const char *format, va_list rest);
SCANS(__isoc23_fscanf, __isoc23_vfscanf)
#endif
#endif
