#include "cli/common/signals.h"

#include "cli/common/console.h"
#include "io/staging.h"

#include <pthread.h>
#include <signal.h>

// Schedulers warn of a time limit with the last three.
static const int STOPS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGALRM, SIGXCPU, SIGUSR1, SIGUSR2};
static sigset_t stops;
static pthread_t waiter;

void signals_die_of(int number) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
}

// A thread of its own, since a handler could not safely remove files.
static void *await_stop(void *) {
    int number = 0;
    if (sigwait(&stops, &number) == 0) {
        staging_abandon_all();
        console_clear();
        signals_die_of(number);
    }
    return NULL;
}

// For the threads that a library started as it was loaded, which block nothing.
static void pass_to_waiter(int number) {
    pthread_kill(waiter, number); // NOLINT(bugprone-signal-handler): POSIX lists it as safe.
}

// Under nohup, or as another library's own.
static bool is_taken(int number) {
    struct sigaction inherited;
    return sigaction(number, NULL, &inherited) != 0 || inherited.sa_handler != SIG_DFL;
}

void signals_handle(void) {
    // These two become errors of the write that raised them.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    sigemptyset(&stops);
    for (size_t i = 0; i < COUNT_OF(STOPS); i++)
        if (!is_taken(STOPS[i]))
            sigaddset(&stops, STOPS[i]);
    pthread_sigmask(SIG_BLOCK, &stops, NULL);
    if (pthread_create(&waiter, NULL, await_stop, NULL) != 0) {
        pthread_sigmask(SIG_UNBLOCK, &stops, NULL);
        return;
    }
    pthread_detach(waiter);
    for (size_t i = 0; i < COUNT_OF(STOPS); i++)
        if (sigismember(&stops, STOPS[i]))
            signal(STOPS[i], pass_to_waiter);
}
