// Compressed files. Each function throws std::runtime_error with the cause.
#pragma once
#include <memory>
#include <optional>
#include <string>
#include <vector>

struct zip;

class ZipArchive {
public:
    /// `bytes` must outlive the archive.
    explicit ZipArchive(const std::string &bytes);

    std::vector<std::string> names() const;
    /// Empty if there is no such entry. Case is ignored.
    std::optional<std::string> read(const std::string &name);

private:
    std::unique_ptr<zip, void (*)(zip *)> zip_;
    std::size_t packed_size_, unpacked_size_ = 0;
};

/// The contents of a gzip file, or of a ZIP archive's one STEP file.
std::string unpack_single_file(const std::string &bytes);
