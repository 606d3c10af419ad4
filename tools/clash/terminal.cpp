#include "terminal.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <io.h>
#include <windows.h>

#include <shellapi.h>
#else
#include <unistd.h>
#endif

namespace {

constexpr int bar_width = 30, line_width = 50;
std::atomic<bool> is_bar_shown, is_deferred, is_interrupted;

/// Safe in a signal handler.
[[noreturn]] void end_as_interrupted() {
    static const char message[] = "\nvde-clash: cancelled\n";
    const unsigned skipped = is_bar_shown ? 0 : 1;
    [[maybe_unused]] const auto written = write(2, message + skipped, sizeof message - 1 - skipped);
    std::_Exit(128 + SIGINT);
}

void on_interrupt(int) {
    if (!is_deferred) end_as_interrupted();
    is_interrupted = true;
    std::signal(SIGINT, on_interrupt);
}

} // namespace

std::vector<std::string> start_terminal(int argc, [[maybe_unused]] char **argv) {
    // A job in the background ignores Ctrl-C, and goes on doing so.
    if (std::signal(SIGINT, on_interrupt) == SIG_IGN) std::signal(SIGINT, SIG_IGN);
#ifdef _WIN32
    SetConsoleOutputCP(CP_UTF8);
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &argc);
    std::vector<std::string> words;
    for (int i = 1; i < argc; i++) words.push_back(std::filesystem::path(wide[i]).u8string());
    LocalFree(wide);
    return words;
#else
    return {argv + 1, argv + argc};
#endif
}

void tell(const std::string &message) {
    hide_progress();
    std::fprintf(stderr, "vde-clash: %s\n", message.c_str());
}

void show_progress(const char *stage, double fraction) {
    using namespace std::chrono;
    static const bool is_terminal = isatty(2);
    static steady_clock::time_point due;
    if (!is_terminal || steady_clock::now() < due) return;
    due = steady_clock::now() + 50ms;
    fraction = std::clamp(fraction, 0.0, 1.0);
    is_bar_shown = true;
    const std::string filled(std::size_t(fraction * bar_width), '#');
    std::fprintf(stderr, "\r%-12s [%-*s] %3.0f%%", stage, bar_width, filled.c_str(), 100 * fraction);
}

void hide_progress() {
    if (is_bar_shown.exchange(false)) std::fprintf(stderr, "\r%*s\r", line_width, "");
}

DeferredInterrupt::DeferredInterrupt() { is_deferred = true; }

DeferredInterrupt::~DeferredInterrupt() {
    is_deferred = false;
    if (is_interrupted) end_as_interrupted();
}

bool DeferredInterrupt::is_pending() const { return is_interrupted; }
