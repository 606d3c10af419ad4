#include "source.hpp"
#include "../terminal.hpp"

#include <Resource_Unicode.hxx>
#include <TCollection_ExtendedString.hxx>

#include <algorithm>
#include <locale>

namespace {

/// How many bytes at the start of `text` are UTF-8.
std::size_t valid_length(std::string_view text) {
    const auto &utf8 = std::use_facet<std::codecvt<char32_t, char, std::mbstate_t>>(std::locale::classic());
    std::mbstate_t state{};
    return std::size_t(utf8.length(state, text.data(), text.data() + text.size(), text.size()));
}

} // namespace

std::string valid_utf8(std::string_view text) {
    std::string valid;
    for (std::size_t length; (length = valid_length(text)) < text.size(); text.remove_prefix(length + 1))
        valid.append(text.substr(0, length)).append("\xEF\xBF\xBD");
    return valid.append(text);
}

bool Source::is_utf16() const { return starts_with(bytes, "\xFF\xFE") || starts_with(bytes, "\xFE\xFF"); }

std::string_view Source::text() const {
    if (is_utf16()) fail("is UTF-16; save it as UTF-8");
    if (bytes.find('\0') < bytes.find_last_not_of('\0')) fail("is not the text that its extension stands for");
    return std::string_view(bytes.c_str()).substr(starts_with(bytes, "\xEF\xBB\xBF") ? 3 : 0);
}

std::vector<std::string_view> Source::lines() const {
    std::vector<std::string_view> lines;
    for (std::string_view rest = text(); !rest.empty();) {
        std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
        rest.remove_prefix(line.size());
        rest.remove_prefix(starts_with(rest, "\r\n") ? 2 : !rest.empty());
        line = line.substr(0, line.find_last_not_of(" \t\x1A") + 1);
        lines.push_back(line.substr(line.empty() ? 0 : line.find_first_not_of(" \t")));
    }
    return lines;
}

std::string Source::name(const std::string &raw) const {
    if (encoding == Resource_FormatType_UTF8) return valid_utf8(raw);
    TCollection_ExtendedString decoded;
    Resource_Unicode::ConvertFormatToUnicode(encoding, raw.c_str(), decoded);
    return valid_utf8(TCollection_AsciiString(decoded).ToCString());
}

void Source::check_encoding() const {
    const std::string_view all = text();
    const std::size_t length = encoding == Resource_FormatType_UTF8 ? valid_length(all) : all.size();
    if (length == all.size()) return;
    const auto line = 1 + std::count(all.begin(), all.begin() + length, '\n');
    warn(path + ": line " + std::to_string(line) + " is not UTF-8; if names are garbled, give --encoding");
}

void Source::fail(const std::string &cause) const {
    throw std::runtime_error(cause + (complaints.empty() ? "" : " (" + complaints[0] + ')'));
}
