// Clocks, a gauge of memory and report lines for the benchmarks.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <functional>
#include <limits>
#include <string>
#include <vector>
#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace bench {

/// Wall time of one call, in seconds.
template <class Work> double seconds(Work &&work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The least time of each rival over some rounds. They take turns, so that other load slows them alike.
inline std::vector<double> race(int rounds, const std::vector<std::function<void()>> &rivals) {
    std::vector<double> best(rivals.size(), std::numeric_limits<double>::infinity());
    for (int round = 0; round < rounds; round++)
        for (std::size_t i = 0; i < rivals.size(); i++) best[i] = std::min(best[i], seconds(rivals[i]));
    return best;
}

/// The size of the mappings that ask for huge pages. The library keeps its large blocks there, outside the heap.
inline double huge_page_bytes() {
    std::ifstream mappings("/proc/self/smaps");
    double size = 0, total = 0;
    for (std::string line; std::getline(mappings, line);) {
        if (line.rfind("Size:", 0) == 0) size = 1024 * std::stod(line.substr(5));
        if (line.rfind("VmFlags:", 0) == 0 && line.find(" hg") != std::string::npos) total += size;
    }
    return total;
}

/// The bytes that are allocated, where the C library tells.
inline double heap_bytes() {
#if defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 233
    const auto heap = mallinfo2();
    return double(heap.uordblks + heap.hblkhd) + huge_page_bytes();
#else
    return std::numeric_limits<double>::quiet_NaN();
#endif
}

inline double median(std::vector<double> values) {
    const auto middle = values.begin() + std::ptrdiff_t(values.size() / 2);
    std::nth_element(values.begin(), middle, values.end());
    return *middle;
}

inline void print(const char *what, double value, const char *unit) {
    std::printf("%-64s %10.4g %s\n", what, value, unit);
}

inline void print_time(const char *what, double time) {
    if (time < 1e-6) return print(what, time * 1e9, "ns");
    if (time < 1e-3) return print(what, time * 1e6, "us");
    print(what, time * 1e3, "ms");
}

inline void print_target(const char *what, double ratio, const char *sense, double target, bool is_met) {
    std::printf("%-64s %10.4g (at %s %g: %s)\n", what, ratio, sense, target, is_met ? "met" : "MISSED");
}

inline void print_at_least(const char *what, double ratio, double target) {
    print_target(what, ratio, "least", target, ratio >= target);
}

inline void print_at_most(const char *what, double ratio, double target) {
    print_target(what, ratio, "most", target, ratio <= target);
}

} // namespace bench
