// What a run has to say besides its findings.
#pragma once
#include <chrono>
#include <set>
#include <string>
#include <utility>
#include <vector>

/// Something that the run was given and could not check.
struct Omission {
    std::string file;
    /// Empty if no one part can be named.
    std::string part;
    std::string cause;

    std::string text() const { return file + ": " + (part.empty() ? "" : part + ": ") + cause; }
};

/// Adds up the wall time of one stage.
struct Stopwatch {
    double seconds = 0;

    template <class Work> decltype(auto) time(Work &&work) {
        struct Lap {
            double &total;
            std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
            ~Lap() { total += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(); }
        } lap{seconds};
        return std::forward<Work>(work)();
    }
};

/// Each message goes to the terminal at once, and is kept for the reports.
class Diagnostics {
public:
    Stopwatch reading, tessellating;
    /// All the time in the collision library, but for the picture's and the page's.
    Stopwatch checking;

    void warn(const std::string &message);
    /// One warning that lists all of `names`, or none if there are none.
    void warn(const std::string &message, const std::vector<std::string> &names);
    /// Records that the run is incomplete. It is a warning too.
    void omit(Omission omission);
    /// A warning that lists parts which are left out on purpose, and so are not missing.
    void leave_out(const std::string &message, const std::vector<std::string> &names);
    /// Forgets that these parts are missing, since the user does not want them checked.
    void excuse(const std::set<std::string> &parts);

    const std::vector<std::string> &warnings() const { return warnings_; }
    const std::vector<Omission> &omissions() const { return omissions_; }
    const std::vector<std::string> &left_out() const { return left_out_; }

private:
    std::vector<std::string> warnings_, left_out_;
    std::vector<Omission> omissions_;
};
