#include "output.hpp"
#include "../base/signals.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <random>
#include <set>

#ifdef _WIN32
#include <io.h>
#else
#include <fcntl.h>
#include <unistd.h>
#endif

namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const std::string &name, const std::string &cause) {
    throw std::runtime_error(name + ": cannot be written: " + cause);
}

void write_all(std::FILE *stream, const std::string &name, const std::string &bytes) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), stream) != bytes.size() || std::fflush(stream))
        fail(name, std::strerror(errno));
}

using File = std::unique_ptr<std::FILE, int (*)(std::FILE *)>;

File open(const fs::path &path, const char *mode, const std::string &name) {
#ifdef _WIN32
    File file(_wfopen(path.c_str(), fs::path(mode).c_str()), std::fclose);
#else
    File file(std::fopen(path.c_str(), mode), std::fclose);
#endif
    if (!file) fail(name, std::strerror(errno));
    return file;
}

/// Where an output goes.
struct Target {
    fs::path path;
    /// Whether it is a pipe or a device, which is written to and not replaced.
    bool is_stream;
    /// Our own output or error stream, if the shell has sent that to the same file.
    std::FILE *standard_stream = nullptr;

    explicit Target(const Output &output) : path(fs::u8path(output.file)) {
        std::error_code error;
        const fs::file_status status = fs::status(path, error);
        if (error && status.type() != fs::file_type::not_found) fail(output.file, error.message());
        if (fs::is_regular_file(status))
            standard_stream = fs::equivalent(path, "/dev/stdout", error)   ? stdout
                              : fs::equivalent(path, "/dev/stderr", error) ? stderr
                                                                           : nullptr;
        is_stream = standard_stream || fs::is_other(status);
        if (is_stream) return;
        // By hand, because the file that a link names need not exist yet.
        while (fs::is_symlink(path, error)) path = path.parent_path() / fs::read_symlink(path);
        path = fs::weakly_canonical(fs::absolute(path));
    }
};

/// A new file beside a target. It is removed, also on a signal, unless it has taken the target's place.
class Replacement {
public:
    Replacement(const fs::path &target, const std::string &name)
        : target_(target), name_(name),
          path_(target.parent_path() / (".vde-clash-" + std::to_string(std::random_device()()))),
          on_signal_(path_.u8string()), file_(nullptr, std::fclose) {
#ifdef O_TMPFILE
        // A file with no name yet, where the file system has those. Even SIGKILL leaves nothing of it.
        if (const int unnamed = ::open(path_.parent_path().c_str(), O_TMPFILE | O_WRONLY, 0666); unnamed >= 0) {
            file_.reset(fdopen(unnamed, "wb"));
            alias_ = "/proc/self/fd/" + std::to_string(unnamed);
        }
        if (file_ && access(alias_.c_str(), F_OK) == 0) return;
#endif
        file_ = open(path_, "wbx", name);
        alias_ = path_;
    }

    ~Replacement() {
        file_.reset();
        std::error_code ignored;
        fs::remove(path_, ignored);
    }

    void write(const std::string &bytes) {
        std::error_code error;
        if (const fs::file_status old = fs::status(target_, error); fs::exists(old))
            fs::permissions(alias_, old.permissions(), error);
        write_all(file_.get(), name_, bytes);
#ifndef _WIN32
        // Some file systems report a full disk only now.
        if (fsync(fileno(file_.get())) && errno != EINVAL && errno != ENOTSUP) fail(name_, std::strerror(errno));
#endif
    }

    /// After this, only the renaming is left.
    void finish() {
#ifdef O_TMPFILE
        if (alias_ != path_ && linkat(AT_FDCWD, alias_.c_str(), AT_FDCWD, path_.c_str(), AT_SYMLINK_FOLLOW))
            fail(name_, std::strerror(errno));
#endif
        if (std::fclose(file_.release())) fail(name_, std::strerror(errno));
    }

    void commit() {
        std::error_code error;
        fs::rename(path_, target_, error);
        if (error) fail(name_, error.message());
    }

private:
    fs::path target_;
    std::string name_;
    fs::path path_;
    /// A path that reaches the file even before `path_` does.
    fs::path alias_;
    RemovedOnSignal on_signal_;
    File file_;
};

/// Destroys its items from the last to the first, as RemovedOnSignal needs.
struct Replacements : std::vector<std::unique_ptr<Replacement>> {
    ~Replacements() {
        while (!empty()) pop_back();
    }
};

} // namespace

void require_writable(const std::vector<Output> &outputs) {
    std::set<fs::path> paths;
    for (const Output &output : outputs) {
        const Target target(output);
        if (target.is_stream) continue;
        if (!paths.insert(target.path).second) throw std::runtime_error(output.file + ": is named for two outputs");
        if (fs::exists(target.path)) {
            if (std::ifstream old(target.path, std::ios::binary); !fs::is_empty(target.path) && !output.is_report(old))
                throw std::runtime_error(output.option + " would replace " + output.file +
                                         ", which is not a report of that kind; choose another name, or remove it");
            // Renaming would replace a file that its owner has protected.
            open(target.path, "ab", output.file);
        }
        const Replacement trial(target.path, output.file);
    }
}

void save(const std::vector<Output> &outputs) {
    // Again, since the run may have been long.
    require_writable(outputs);
    Replacements replacements;
    for (const Output &output : outputs) {
        if (const Target target(output); !target.is_stream) {
            replacements.push_back(std::make_unique<Replacement>(target.path, output.file));
            replacements.back()->write(output.bytes);
        }
    }
    for (const Output &output : outputs) {
        if (const Target target(output); target.standard_stream)
            write_all(target.standard_stream, output.file, output.bytes);
        else if (target.is_stream)
            write_all(open(target.path, "wb", output.file).get(), output.file, output.bytes);
    }
    for (const auto &replacement : replacements) replacement->finish();
    const DeferredSignals until_all_are_in_place;
    for (const auto &replacement : replacements) replacement->commit();
}

void print(const std::string &bytes) { write_all(stdout, "the standard output", bytes); }
