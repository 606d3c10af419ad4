// A glTF file as tinygltf has parsed it, and the numbers in its buffers.
#pragma once
#include "../source.hpp"

#define TINYGLTF_NO_STB_IMAGE
#define TINYGLTF_NO_STB_IMAGE_WRITE
#include <tiny_gltf.h>

/// Reads a .gltf or .glb file, with its buffers and without its images.
tinygltf::Model load_gltf(const Source &source);

/// `kind` is the name of the list, for the message about an index that is out of range.
template <class Item> const Item &item_at(const std::vector<Item> &items, int index, const char *kind) {
    if (index < 0 || std::size_t(index) >= items.size())
        fail("is not valid glTF: it has no " + std::string(kind) + ' ' + std::to_string(index));
    return items[std::size_t(index)];
}

/// All the numbers of an accessor whose elements have `width` components. Sparse values are in place, and normalised
/// integers are fractions.
std::vector<double> read_accessor(const tinygltf::Model &model, int index, std::size_t width);

/// An extension's object, or a null value.
inline const tinygltf::Value &extension(const tinygltf::ExtensionMap &extensions, const char *name) {
    static const tinygltf::Value none;
    const auto found = extensions.find(name);
    return found == extensions.end() ? none : found->second;
}
