#include "source.hpp"
#include "../base/files.hpp"
#include "occt/session.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>

std::string_view Source::text() const {
    const std::string_view all = utf8_text(bytes);
    if (bytes.find('\0') < bytes.find_last_not_of('\0')) fail("is not the text that its extension stands for");
    return all.substr(0, all.find('\0'));
}

void Source::for_each_line(const std::function<void(std::string_view, std::size_t)> &visit) const {
    std::string_view rest = text();
    // DOS marks the end of a file with Ctrl-Z.
    rest = rest.substr(0, rest.find_last_not_of('\x1A') + 1);
    for (std::size_t number = 1; !rest.empty(); number++) {
        const std::size_t length = std::min(std::strcspn(rest.data(), "\r\n"), rest.size());
        visit(trimmed(rest.substr(0, length)), number);
        rest.remove_prefix(length);
        rest.remove_prefix(starts_with(rest, "\r\n") ? 2 : !rest.empty());
    }
}

std::string Source::name(std::string_view raw) const { return decoded(std::string(trimmed(raw)), options.encoding); }

void Source::check_encoding() const {
    const std::string_view all = text();
    const std::size_t length = options.encoding == "utf-8" ? valid_length(all) : all.size();
    if (length == all.size()) return;
    const auto line = 1 + std::count(all.begin(), all.begin() + length, '\n');
    warn("line " + std::to_string(line) + " is not UTF-8; if names are garbled, give --encoding");
}

std::string contents(const std::string &file) {
    if (std::error_code ignored; std::filesystem::is_other(std::filesystem::u8path(file), ignored))
        fail("is not a regular file");
    std::string bytes = read_bytes(file);
    if (bytes.empty()) fail("is empty");
    return bytes;
}

std::optional<double> parse_number(std::string_view word) {
    word.remove_prefix(starts_with(word, "+"));
    double value = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error != std::errc() || end != word.data() + word.size() || !std::isfinite(value)) return std::nullopt;
    return value;
}

bool replace_decimal_commas(std::string &line) {
    if (line.find(',') == line.npos || line.find('.') != line.npos || contains(line, ", ")) return false;
    std::replace(line.begin(), line.end(), ',', '.');
    return true;
}
