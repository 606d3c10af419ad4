#include "diagnostics.hpp"
#include "terminal.hpp"
#include "text.hpp"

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
