#include "text.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <stdexcept>

namespace {

struct Character {
    /// Negative for a byte that is not UTF-8.
    utf8proc_int32_t code;
    std::string_view bytes;
};

Character take_character(std::string_view &text) {
    utf8proc_int32_t code = -1;
    const utf8proc_ssize_t length =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t *>(text.data()), utf8proc_ssize_t(text.size()), &code);
    const Character taken{length > 0 ? code : -1, text.substr(0, length > 0 ? std::size_t(length) : 1)};
    text.remove_prefix(taken.bytes.size());
    return taken;
}

bool is_control(utf8proc_int32_t code) {
    const utf8proc_property_t &property = *utf8proc_get_property(code);
    const bool is_direction_mark = code == 0x061C || code == 0x200E || code == 0x200F;
    const bool is_embedding = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return property.category == UTF8PROC_CATEGORY_CC || property.category == UTF8PROC_CATEGORY_ZL ||
           property.category == UTF8PROC_CATEGORY_ZP || is_direction_mark || is_embedding;
}

bool is_letter(utf8proc_int32_t code) { return code > 0 && utf8proc_category_string(code)[0] == 'L'; }

} // namespace

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char &c : lower)
        if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
    return lower;
}

std::u32string folded(std::string_view text) {
    const std::string valid = valid_utf8(text);
    utf8proc_uint8_t *mapped = nullptr;
    const utf8proc_ssize_t length =
        utf8proc_map(reinterpret_cast<const utf8proc_uint8_t *>(valid.data()), utf8proc_ssize_t(valid.size()), &mapped,
                     utf8proc_option_t(UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD));
    if (length < 0) throw std::bad_alloc();
    const std::unique_ptr<void, void (*)(void *)> owner(mapped, std::free);
    std::u32string codes;
    for (std::string_view rest(reinterpret_cast<const char *>(mapped), std::size_t(length)); !rest.empty();)
        codes += char32_t(take_character(rest).code);
    return codes;
}

std::string_view utf8_text(std::string_view bytes) {
    if (is_utf16(bytes)) throw std::runtime_error("is UTF-16; save it as UTF-8");
    return bytes.substr(starts_with(bytes, "\xEF\xBB\xBF") ? 3 : 0);
}

std::string_view trimmed(std::string_view text) {
    while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
    while (!text.empty() && (text.back() == ' ' || text.back() == '\t')) text.remove_suffix(1);
    return text;
}

std::string_view take_word(std::string_view &text) {
    text = trimmed(text);
    std::size_t length = 0;
    while (length < text.size() && text[length] != ' ' && text[length] != '\t') length++;
    const std::string_view word = text.substr(0, length);
    text.remove_prefix(length);
    return word;
}

std::string joined(const std::vector<std::string> &items, std::string_view between) {
    std::string text;
    for (const std::string &item : items) text.append(&item == items.data() ? "" : between).append(item);
    return text;
}

std::string counted(std::size_t count, const char *one, const char *many) {
    std::string digits = std::to_string(count);
    for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
    return digits + ' ' + (count == 1 ? one : many);
}

std::size_t valid_length(std::string_view text) {
    for (std::string_view rest = text; !rest.empty();) {
        if (static_cast<unsigned char>(rest[0]) < 0x80)
            rest.remove_prefix(1);
        else if (take_character(rest).code < 0)
            return text.size() - rest.size() - 1;
    }
    return text.size();
}

std::string valid_utf8(std::string_view text) {
    std::string valid;
    for (std::size_t length; (length = valid_length(text)) < text.size(); text.remove_prefix(length + 1))
        valid.append(text.substr(0, length)).append("\xEF\xBF\xBD");
    return valid.append(text);
}

std::string printable(std::string_view text) {
    std::string shown;
    while (!text.empty()) {
        const auto [code, bytes] = take_character(text);
        shown += code < 0 ? "\xEF\xBF\xBD" : is_control(code) ? printed("\\u%04x", code) : std::string(bytes);
    }
    return shown;
}

std::size_t columns(std::string_view text) {
    std::size_t count = 0;
    while (!text.empty()) count += std::size_t(utf8proc_charwidth(std::max(take_character(text).code, 0)));
    return count;
}

bool looks_like_a_value(std::string_view text) {
    if (text.empty()) return false;
    std::string_view rest = text;
    const utf8proc_int32_t first = take_character(rest).code;
    if (!is_letter(first)) {
        // Spreadsheets take the full-width forms for ASCII. Other brackets and symbols, such as 【 and ⌀, are text.
        const bool is_ascii = first < 0x80 || (first >= 0xFF00 && first <= 0xFF5E);
        return is_ascii || !contains("Ps Pe Pi Pf Po So", utf8proc_category_string(first));
    }
    const std::string lower = lower_case(text);
    const std::string word = lower.substr(0, lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
    rest = text.substr(word.size());
    if (!rest.empty() && is_letter(take_character(rest).code)) return false;
    const char *months = " january february march april may june july august september october november december";
    return lower == "true" || lower == "false" || (word.size() >= 3 && contains(months, ' ' + word));
}
