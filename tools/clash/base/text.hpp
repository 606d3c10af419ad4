// Text from users' files, made fit for a report or a terminal. All text is UTF-8.
#pragma once
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

inline bool starts_with(std::string_view text, std::string_view start) { return text.substr(0, start.size()) == start; }
inline bool contains(std::string_view text, std::string_view piece) { return text.find(piece) != text.npos; }

/// Changes only ASCII letters.
std::string lower_case(std::string_view text);

/// The code points of a text, composed and case-folded, so that two spellings of a name compare equal.
std::u32string folded(std::string_view text);

/// Whether a file's bytes start with the byte-order mark of UTF-16.
inline bool is_utf16(std::string_view bytes) {
    return starts_with(bytes, "\xFF\xFE") || starts_with(bytes, "\xFE\xFF");
}

/// A file's bytes after any byte-order mark. Throws std::runtime_error if the mark is that of UTF-16.
std::string_view utf8_text(std::string_view bytes);

/// Without the spaces and tabs at either end.
std::string_view trimmed(std::string_view text);

/// Takes the first word off `text`. The result is empty if there is none.
std::string_view take_word(std::string_view &text);

std::string joined(const std::vector<std::string> &items, std::string_view between);

/// A count and its noun, as in "1 part" or "1,000 parts".
std::string counted(std::size_t count, const char *one, const char *many);

/// As std::printf would print it.
template <class... Values> std::string printed(const char *format, Values... values) {
    std::string text(std::size_t(std::snprintf(nullptr, 0, format, values...)), ' ');
    std::snprintf(text.data(), text.size() + 1, format, values...);
    return text;
}

/// How many bytes at the start of `text` are UTF-8.
std::size_t valid_length(std::string_view text);

/// With U+FFFD for each byte that is not UTF-8. Surrogates are not.
std::string valid_utf8(std::string_view text);

/// With an escape such as `\u001b` for each character that a terminal would obey, or that would reorder the line.
std::string printable(std::string_view text);

/// The columns of a terminal that printable text takes.
std::size_t columns(std::string_view text);

/// Whether a spreadsheet might take a cell for a formula, a number, a date or a truth value, even in quotes.
bool looks_like_a_value(std::string_view text);
