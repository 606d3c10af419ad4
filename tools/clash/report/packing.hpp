// What the writers of JSON and of binary data share.
#pragma once
#include "../model/mesh.hpp"

#include <nlohmann/json.hpp>

#include <cstring>

using Json = nlohmann::ordered_json;

inline Json triple(const Point3D &point) { return {point.x, point.y, point.z}; }

/// Appends a number of 32 bits, little-endian.
template <class Number> void append_word(std::string &bytes, Number number) {
    std::uint32_t word;
    static_assert(sizeof number == sizeof word);
    std::memcpy(&word, &number, sizeof word);
    for (int shift = 0; shift < 32; shift += 8) bytes += char(word >> shift & 255);
}
