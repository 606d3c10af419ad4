#include "files.hpp"
#include "text.hpp"

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

std::string read_bytes(const std::string &file) {
    const std::filesystem::path path = std::filesystem::u8path(file);
    std::error_code error;
    const std::filesystem::file_status status = std::filesystem::status(path, error);
    if (error) throw std::runtime_error(error.message());
    if (std::filesystem::is_directory(status)) throw std::runtime_error("is a folder");
    std::string bytes;
    if (std::filesystem::is_regular_file(status))
        bytes.reserve(std::filesystem::file_size(path));
    else if (!std::filesystem::is_fifo(status))
        throw std::runtime_error("is not a regular file");
    std::ifstream stream(path, std::ios::binary);
    for (char block[1 << 16]; stream;) bytes.append(block, std::size_t(stream.read(block, sizeof block).gcount()));
    if (!stream.eof()) throw std::runtime_error(std::strerror(errno));
    return bytes;
}

std::string read_utf8(const std::string &file) {
    const std::string bytes = read_bytes(file);
    return std::string(utf8_text(bytes));
}
