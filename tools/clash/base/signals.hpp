// How the run ends on a signal or a crash: at once, with no temporary file left.
#pragma once
#include <string>

/// From here on, Ctrl-C exits with 130, a crash exits with 2, and any other fatal signal has its usual effect.
void handle_signals();

/// Whether an allocation has failed on this thread, even if a library then hid that. It reads `errno`, so clear that
/// before the work in question.
bool has_run_out_of_memory();

/// While one lives, a crash is blamed on `subject`, such as a file. They may nest.
class CrashContext {
public:
    /// `activity` is a phrase such as "reading it".
    CrashContext(const std::string &subject, const char *activity);
    CrashContext(const CrashContext &) = delete;
    ~CrashContext();

    const std::string subject;
    const char *const activity;

private:
    const CrashContext *outer_;
};

/// While one lives, a signal removes the file at `path`. They must end in the reverse order of their making.
class RemovedOnSignal {
public:
    explicit RemovedOnSignal(std::string path);
    RemovedOnSignal(const RemovedOnSignal &) = delete;
    ~RemovedOnSignal();

    const std::string path;
    const RemovedOnSignal *const previous;
};

/// While one lives, a signal is only noted. It takes effect when the guard goes.
class DeferredSignals {
public:
    DeferredSignals();
    DeferredSignals(const DeferredSignals &) = delete;
    ~DeferredSignals();
};
