// The names of the parts, as a tree of sub-assemblies.
#pragma once
#include "../model/assembly.hpp"

#include <map>
#include <string_view>
#include <unordered_map>

/// "bolt" for "bolt[2]".
std::string_view without_number(std::string_view name);

/// "frame/bolt" for "frame[1]/bolt[2]".
std::string without_numbers(std::string_view path);

/// The name that says what a part is, with no number: the last of its path that is not just "body".
std::string own_name(std::string_view path);

class PartTree {
public:
    struct Item {
        /// Of this level alone, with its number.
        std::string name;
        /// An earlier item, or VDE_NO_INDEX at the top.
        std::uint32_t parent;
        bool is_part;
        /// For patterns: the name without its number, and the number in its brackets.
        std::u32string folded_stem, folded_number;
    };

    /// Adds a part and the sub-assemblies above it, unless that path is there already.
    void add(const std::string &path, const std::vector<std::uint32_t> &separators);
    /// The same for a path in which every slash is taken to separate two names.
    void add(const std::string &path);

    const std::vector<Item> &items() const { return items_; }
    /// The item of each part, by its path.
    const std::unordered_map<std::string, std::uint32_t> &parts() const { return parts_; }

private:
    std::uint32_t add_item(std::string name, std::uint32_t parent, bool is_part);

    std::vector<Item> items_;
    std::unordered_map<std::string, std::uint32_t> parts_;
    /// By their parents and names.
    std::map<std::pair<std::uint32_t, std::string>, std::uint32_t> sub_assemblies_;
};
