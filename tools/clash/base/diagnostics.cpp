#include "diagnostics.hpp"
#include "terminal.hpp"
#include "text.hpp"

#include <algorithm>

void Diagnostics::warn(const std::string &message) {
    warnings_.push_back(valid_utf8(message));
    tell("warning: " + message);
}

void Diagnostics::warn(const std::string &message, const std::vector<std::string> &names) {
    if (!names.empty()) warn(message + ": " + joined(names, ", "));
}

void Diagnostics::omit(Omission omission) {
    warn(omission.text());
    omissions_.push_back({valid_utf8(omission.file), valid_utf8(omission.part), valid_utf8(omission.cause)});
}

void Diagnostics::leave_out(const std::string &message, const std::vector<std::string> &names) {
    warn(message, names);
    left_out_.insert(left_out_.end(), names.begin(), names.end());
}

void Diagnostics::excuse(const std::set<std::string> &parts) {
    const auto is_excused = [&](const Omission &omission) { return parts.count(omission.part) > 0; };
    omissions_.erase(std::remove_if(omissions_.begin(), omissions_.end(), is_excused), omissions_.end());
}
