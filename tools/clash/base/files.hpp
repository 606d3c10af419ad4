// Reading whole files. Each function throws std::runtime_error with a cause that follows the file's name.
#pragma once
#include <string>

/// All the bytes of a regular file or a pipe.
std::string read_bytes(const std::string &file);

/// The same of a file that should be UTF-8, without its byte-order mark.
std::string read_utf8(const std::string &file);
