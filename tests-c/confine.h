/* Running a trial on a small stack or, on Linux, in a process of its own with caps on its time and memory. */
#ifndef VDE_TESTS_CONFINE_H
#define VDE_TESTS_CONFINE_H

#include "harness.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <pthread.h>
#endif

#ifdef _WIN32
static void *(*thread_work)(void *);
static inline DWORD WINAPI start_thread(void *argument) { return thread_work(argument), 0; }

static inline int on_small_stack(void *(*work)(void *), void *argument) {
    thread_work = work;
    const HANDLE thread =
        CreateThread(NULL, 256 * 1024, start_thread, argument, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return thread && WaitForSingleObject(thread, INFINITE) == WAIT_OBJECT_0 && CloseHandle(thread);
}
#else
static inline int on_small_stack(void *(*work)(void *), void *argument) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 * 1024);
    return !pthread_create(&thread, &attributes, work, argument) && !pthread_join(thread, NULL);
}
#endif

#ifdef __linux__
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef SLOWDOWN
#define SLOWDOWN 1
#endif

/* Whether the trial returns true, with no failed check, within a minute of processor time. */
static inline int holds_in_child(int (*trial)(void)) {
    const struct rlimit minute = {60 * SLOWDOWN, 60 * SLOWDOWN};
    int status = 1;
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        checks_failed = 0;
        const int holds = !setrlimit(RLIMIT_CPU, &minute) && trial() && !checks_failed;
        fflush(stdout);
        _exit(!holds);
    }
    return waitpid(child, &status, 0) == child && status == 0;
}

/* Lets the address space grow by so many bytes, or for RLIM_INFINITY by any. */
static inline void cap_memory(rlim_t room) {
    struct rlimit cap;
    unsigned long pages = 0;
    CHECK(!getrlimit(RLIMIT_AS, &cap));
    cap.rlim_cur = cap.rlim_max;
    if (room != RLIM_INFINITY) {
        FILE *sizes = fopen("/proc/self/statm", "r");
        CHECK(sizes && fscanf(sizes, "%lu", &pages) == 1 && !fclose(sizes));
        cap.rlim_cur = pages * (rlim_t)sysconf(_SC_PAGESIZE) + room;
    }
    CHECK(!setrlimit(RLIMIT_AS, &cap));
}
#endif

#endif
