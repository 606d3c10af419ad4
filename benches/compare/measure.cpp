#include "measure.hpp"

#include <dlfcn.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <ctime>
#include <deque>
#include <filesystem>
#include <fstream>
#include <stdexcept>

namespace compare {
namespace {

/// The passes of each backend, or more while the row has used less than `least_seconds`.
constexpr int rounds = 15;
constexpr double least_seconds = 2;
/// A row starts no further round after this.
constexpr double row_seconds = 10;
/// A peer's first pass ends with the slice that goes past this.
constexpr double pass_seconds = 1;
/// The wall time after which a backend is given up.
constexpr int patience_seconds = 120;

double now(unsigned threads) {
    timespec time;
    clock_gettime(threads == 1 ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC, &time);
    return double(time.tv_sec) + 1e-9 * double(time.tv_nsec);
}

/// Unlike the heap's own count, this sees the peers that map their memory themselves.
double resident_bytes() {
    malloc_trim(0);
    std::ifstream status("/proc/self/status");
    double kibibytes = 0;
    for (std::string word; status >> word;)
        if (word == "RssAnon:") status >> kibibytes;
    return 1024 * kibibytes;
}

/// Candidates may be repeated, and may be more than overlap.
double true_pairs(const MovingBoxes &boxes, std::size_t frame, const std::vector<BodyPair> &candidates) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs;
    for (const auto &[a, b] : candidates)
        if (overlap(boxes.box(frame, a), boxes.box(frame, b))) pairs.push_back(std::minmax(a, b));
    std::sort(pairs.begin(), pairs.end());
    return double(std::unique(pairs.begin(), pairs.end()) - pairs.begin());
}

void run_pass(const Workload &workload, const Job &job, bool is_whole, unsigned threads, Measured &measured) {
    const double start = now(threads);
    if (job.reset) job.reset();
    const bool is_first = measured.passes++ == 0;
    const std::size_t slices = std::min(Measured::most_slices, workload.operations);
    const double bytes_before = is_first && workload.triangles ? resident_bytes() : 0;
    double used = 0;
    for (std::size_t slice = 0;
         is_first ? slice < slices && (is_whole || used < pass_seconds) : slice < measured.slices; slice++) {
        const std::size_t begin = workload.operations * slice / slices,
                          end = workload.operations * (slice + 1) / slices;
        const double before = now(threads);
        double sum = job.run(begin, end);
        const double time = now(threads) - before;
        used += time;
        if (workload.boxes) {
            const std::vector<BodyPair> candidates = job.candidates();
            if (is_first) measured.extra += double(candidates.size());
            sum = true_pairs(*workload.boxes, end, candidates);
        }
        if (is_first) {
            measured.best[slice] = time, measured.checksums[slice] = sum;
            measured.slices = slice + 1, measured.operations = end;
        }
        measured.best[slice] = std::min(measured.best[slice], time);
        measured.is_unstable |= std::abs(sum - measured.checksums[slice]) > 1e-4 * std::abs(sum);
    }
    if (is_first && workload.triangles) measured.extra = resident_bytes() - bytes_before;
    if (is_first && support_calls) measured.extra = double(support_calls);
    measured.last_pass = now(threads) - start;
}

/// The life of a backend's process: a pass for each byte from the socket, and its findings in reply.
[[noreturn]] void serve(const std::string &module, const Entrant &entrant, bool is_whole, unsigned threads,
                        int socket) noexcept {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    void *handle = dlopen(module.c_str(), RTLD_NOW);
    if (!handle) std::fprintf(stderr, "%s\n", dlerror()), _exit(1);
    Backend &backend = *reinterpret_cast<decltype(&new_backend)>(dlsym(handle, "new_backend"))();
    if (const std::size_t dash = entrant.name.find('-'); dash != std::string::npos)
        backend.variant = entrant.name.substr(dash + 1);
    backend.threads = threads;
    backend.start();
    const double start = now(threads);
    const Job job = entrant.workload->job(backend);
    Measured measured;
    measured.last_pass = now(threads) - start;
    for (char go; write(socket, &measured, sizeof measured) > 0 && read(socket, &go, 1) > 0;)
        run_pass(*entrant.workload, job, is_whole, threads, measured);
    _exit(0);
}

/// The driver's side of such a process.
class Process {
public:
    Entrant &entrant;

    Process(Entrant &whose, bool is_whole, unsigned threads) : entrant(whose) {
        const std::string file = entrant.name.substr(0, entrant.name.find('-')) + ".so";
        const auto module = std::filesystem::read_symlink("/proc/self/exe").replace_filename(file);
        if (!std::filesystem::exists(module)) {
            entrant.failure = "absent";
            return;
        }
        int ends[2];
        std::fflush(stdout);
        if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) != 0 || (id_ = fork()) < 0)
            throw std::runtime_error("cannot start a process for " + entrant.name);
        if (id_ == 0) close(ends[0]), serve(module, entrant, is_whole, threads, ends[1]);
        close(ends[1]);
        socket_ = ends[0];
        await_reply();
    }
    Process(const Process &) = delete;
    ~Process() { stop(); }

    /// Returns the seconds that it took.
    double pass() {
        send(socket_, "", 1, MSG_NOSIGNAL);
        await_reply();
        return entrant.measured.last_pass;
    }

private:
    void await_reply() {
        pollfd wanted{socket_, POLLIN, 0};
        const bool is_timely = poll(&wanted, 1, 1000 * patience_seconds) > 0;
        if (is_timely && read(socket_, &entrant.measured, sizeof(Measured)) == sizeof(Measured)) return;
        entrant.failure = is_timely ? "failed" : "timed out";
        stop();
    }

    void stop() {
        if (id_ > 0) kill(id_, SIGKILL), waitpid(id_, nullptr, 0), close(socket_);
        id_ = 0;
    }

    pid_t id_ = 0;
    int socket_ = -1;
};

} // namespace

void measure(std::vector<Entrant> &entrants, unsigned threads) {
    std::deque<Process> processes;
    double used = 0, fastest = INFINITY;
    for (Entrant &entrant : entrants) {
        processes.emplace_back(entrant, entrant.is_ours() || (processes.empty() && entrant.is_timed), threads);
        used += entrant.measured.last_pass;
    }
    for (int round = 0; round < rounds || (used < least_seconds && round < 1000); round++)
        for (Process &process : processes) {
            const Entrant &entrant = process.entrant;
            if (!entrant.has_run()) continue;
            if (!entrant.is_timed) {
                if (round == 0) process.pass();
                continue;
            }
            // Ours and the peers near the lead get three passes at least, and a slow also-ran gets one.
            const bool contends = round == 0 || entrant.is_ours() || entrant.measured.time() < 1.5 * fastest;
            const bool has_time = used < row_seconds;
            if (contends ? round < 3 || has_time : entrant.measured.last_pass < 0.25 && has_time)
                used += process.pass();
            if (entrant.has_run() && !entrant.is_ours()) fastest = std::min(fastest, entrant.measured.time());
        }
}

} // namespace compare
