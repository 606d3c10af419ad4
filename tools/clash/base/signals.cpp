#include "signals.hpp"
#include "terminal.hpp"
#include "text.hpp"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <utility>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace {

/// The main thread's also stands for threads that have none, such as those of a library.
std::atomic<const CrashContext *> main_context;
thread_local const CrashContext *crash_context;
thread_local bool is_main_thread;
std::atomic<const RemovedOnSignal *> temporary_files;
std::atomic<bool> is_deferred;
std::atomic<int> pending_signal;

void clean_up() {
    for (const RemovedOnSignal *file = temporary_files; file; file = file->previous) unlink(file->path.c_str());
    hide_progress();
}

void on_request_to_end(int number) {
    if (is_deferred) {
        pending_signal = number;
        return;
    }
    clean_up();
    if (number == SIGINT) {
        write_error("vde-clash: cancelled\n");
        std::_Exit(128 + SIGINT);
    }
    std::signal(number, SIG_DFL);
    std::raise(number);
}

void on_crash(int) {
    const bool is_out_of_memory = has_run_out_of_memory();
    clean_up();
    const CrashContext *context = crash_context ? crash_context : main_context.load();
    for (const char *text : {"vde-clash: ", context ? context->subject.c_str() : "", context ? ": " : "",
                             is_out_of_memory ? "out of memory" : "crashed", context ? " while " : "",
                             context ? context->activity : "", "\n"})
        write_error(text);
    std::_Exit(2);
}

void handle(int number, void (*handler)(int)) {
#ifdef _WIN32
    std::signal(number, handler);
#else
    struct sigaction action {};
    // A job in the background ignores Ctrl-C, and goes on doing so.
    if (sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_IGN) return;
    action.sa_handler = handler;
    action.sa_flags = SA_ONSTACK | SA_RESTART;
    sigaction(number, &action, nullptr);
#endif
}

} // namespace

void handle_signals() {
    is_main_thread = true;
    for (const int number : {SIGINT, SIGTERM}) handle(number, on_request_to_end);
    for (const int number : {SIGSEGV, SIGFPE, SIGILL, SIGABRT}) handle(number, on_crash);
#ifndef _WIN32
    for (const int number : {SIGHUP, SIGQUIT, SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU})
        handle(number, on_request_to_end);
    handle(SIGBUS, on_crash);
    // A write past the limit on a file's size then fails as on a full disk.
    std::signal(SIGXFSZ, SIG_IGN);
    // The handler of a stack overflow needs a stack of its own.
    static char spare_stack[1 << 16];
    stack_t stack{};
    stack.ss_sp = spare_stack;
    stack.ss_size = sizeof spare_stack;
    sigaltstack(&stack, nullptr);
#endif
}

bool has_run_out_of_memory() { return errno == ENOMEM; }

CrashContext::CrashContext(const std::string &subject_, const char *activity_)
    : subject(printable(subject_)), activity(activity_), outer_(std::exchange(crash_context, this)) {
    if (is_main_thread) main_context = this;
}

CrashContext::~CrashContext() {
    crash_context = outer_;
    if (is_main_thread) main_context = outer_;
}

RemovedOnSignal::RemovedOnSignal(std::string path_) : path(std::move(path_)), previous(temporary_files) {
    temporary_files = this;
}

RemovedOnSignal::~RemovedOnSignal() { temporary_files = previous; }

DeferredSignals::DeferredSignals() { is_deferred = true; }

DeferredSignals::~DeferredSignals() {
    is_deferred = false;
    if (const int number = pending_signal) on_request_to_end(number);
}
