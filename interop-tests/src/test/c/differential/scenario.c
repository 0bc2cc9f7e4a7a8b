/* The main function of every scenario program: PROGRAM [SCENARIO...] [SETTING=NUMBER...] */
#include "scenario.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST_SCENARIOS = 256, LINE_BYTES = 1024, TEXTS = 8 };

static struct scenario {
    const char *name;
    void (*body)(void);
} scenarios[MOST_SCENARIOS];

static int scenario_count;
static const char *current;
static char **arguments;

void register_scenario(const char *name, void (*body)(void))
{
    if (scenario_count == MOST_SCENARIOS)
        abort();
    scenarios[scenario_count++] = (struct scenario){name, body};
}

void observe(const char *subject, const char *value_format, ...)
{
    int saved = errno;
    char value[LINE_BYTES];
    va_list rest;
    va_start(rest, value_format);
    vsnprintf(value, sizeof value, value_format, rest);
    va_end(rest);
    dprintf(STDOUT_FILENO, "%s/%s: %s = %s\n", program_invocation_short_name, current, subject, value);
    errno = saved;
}

const char *text(const char *format, ...)
{
    static __thread char texts[TEXTS][LINE_BYTES];
    static __thread unsigned next;
    int saved = errno;
    char *result = texts[next++ % TEXTS];
    va_list rest;
    va_start(rest, format);
    vsnprintf(result, LINE_BYTES, format, rest);
    va_end(rest);
    errno = saved;
    return result;
}

const char *error_name(int error)
{
    const char *name = error == 0 ? "ok" : strerrorname_np(error);
    return name ? name : text("error %d", error);
}

void observe_error(const char *subject, int error)
{
    observe(subject, "%s", error_name(error));
}

bool observe_success(const char *subject, bool succeeded)
{
    observe(subject, "%s", succeeded ? "ok" : errno == 0 ? "failed without an errno" : error_name(errno));
    return succeeded;
}

long setting(const char *name, long fallback)
{
    size_t length = strlen(name);
    for (char **word = arguments; *word; word++) {
        if (strncmp(*word, name, length) == 0 && (*word)[length] == '=')
            return strtol(*word + length + 1, NULL, 0);
    }
    return fallback;
}

long now_millis(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void abandon(const char *condition, const char *file, int line)
{
    observe("failed set-up", "%s:%d: not %s (%s)", basename(file), line, condition, error_name(errno));
    _exit(1);
}

static bool is_chosen(const char *name)
{
    bool any_named = false;
    for (char **word = arguments; *word; word++) {
        if (strcmp(*word, name) == 0)
            return true;
        any_named |= !strchr(*word, '=');
    }
    return !any_named;
}

static void run(const struct scenario *scenario)
{
    current = scenario->name;
    pid_t child = fork();
    MUST(child >= 0);
    if (child == 0) {
        alarm(setting("seconds", 240));
        scenario->body();
        _exit(0);
    }
    int status;
    MUST(waitpid(child, &status, 0) == child);
    if (WIFSIGNALED(status))
        observe("end", "%s", WTERMSIG(status) == SIGALRM ? "hung" : sigabbrev_np(WTERMSIG(status)));
    else
        observe("end", "%s", WEXITSTATUS(status) == 0 ? "ok" : "failed");
}

int main(int count __attribute__((unused)), char **words)
{
    arguments = words + 1;
    for (int i = 0; i < scenario_count; i++) {
        if (is_chosen(scenarios[i].name))
            run(&scenarios[i]);
    }
    return 0;
}
