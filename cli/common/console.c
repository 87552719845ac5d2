#include "cli/common/console.h"

#include "core/log.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

enum { BAR_CELLS = 24 };
static const double SECONDS_BETWEEN_BARS = 0.2;

static struct {
    pthread_mutex_t lock;
    const char *program;
    bool quiet, verbose, terminal;
    bool bar_shown;
    double bar_time;
} console = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void erase_bar(void) {
    if (console.bar_shown)
        fputs("\r\033[K", stderr);
    console.bar_shown = false;
}

void console_clear(void) {
    pthread_mutex_lock(&console.lock);
    erase_bar();
    pthread_mutex_unlock(&console.lock);
}

static void print_line(const char *label, const char *text) {
    pthread_mutex_lock(&console.lock);
    erase_bar();
    fprintf(stderr, "%s: %s%s\n", console.program, label, text);
    pthread_mutex_unlock(&console.lock);
}

// Many files tend to draw the same few notes.
static bool is_news(const char *text) {
    static char *said[64];
    pthread_mutex_lock(&console.lock);
    size_t place = 0;
    while (place < COUNT_OF(said) && said[place] && strcmp(said[place], text) != 0)
        place++;
    bool news = place == COUNT_OF(said) || !said[place];
    if (news && place < COUNT_OF(said))
        said[place] = strdup(text);
    pthread_mutex_unlock(&console.lock);
    return news;
}

static void print_log(LogLevel level, const char *text) {
    if (level == LOG_NOTE && !console.quiet && is_news(text))
        print_line("note: ", text);
    else if (level == LOG_DETAIL && console.verbose)
        print_line("", text);
}

void console_start(const char *program, const Settings *settings) {
    console.program = program;
    console.quiet = settings->quiet;
    console.verbose = settings->verbose && !settings->quiet;
    console.terminal = !settings->quiet && isatty(STDERR_FILENO);
    log_set_sink(print_log);
}

void console_error(const char *text) {
    print_line("", text);
}

void console_summary(const char *text) {
    if (console.terminal || console.verbose)
        print_line("", text);
}

void console_progress(uint64_t count, const char *unit, double share, double seconds) {
    if (!console.terminal || seconds < console.bar_time + SECONDS_BETWEEN_BARS)
        return;
    pthread_mutex_lock(&console.lock);
    console.bar_time = seconds;
    console.bar_shown = true;
    double rate = 1e-6 * (double)count / seconds;
    if (share > 0) {
        char bar[BAR_CELLS + 1] = "";
        for (int i = 0; i < BAR_CELLS; i++)
            bar[i] = i < share * BAR_CELLS ? '#' : '-';
        long left = (long)(seconds * (1 - share) / share + 0.5);
        fprintf(stderr, "\r[%s] %3.0f%%  %.1f M %ss/s  %ld:%02ld left\033[K", bar, 100 * share,
                rate, unit, left / 60, left % 60);
    } else {
        fprintf(stderr, "\r%.1f M %ss  %.1f M/s\033[K", 1e-6 * (double)count, unit, rate);
    }
    pthread_mutex_unlock(&console.lock);
}
