#include "terminal.hpp"
#include "text.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <filesystem>
#include <io.h>
#include <windows.h>

#include <shellapi.h>
#else
#include <unistd.h>
#endif

namespace {

constexpr int bar_width = 30;
std::atomic<bool> is_bar_shown;

} // namespace

std::vector<std::string> start_terminal(int argc, [[maybe_unused]] char **argv) {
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

void write_error(const char *text) {
    [[maybe_unused]] const auto written = write(2, text, unsigned(std::strlen(text)));
}

void tell(const std::string &message) {
    hide_progress();
    std::fprintf(stderr, "vde-clash: %s\n", printable(message).c_str());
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
    if (is_bar_shown.exchange(false)) write_error("\r                                                  \r");
}
