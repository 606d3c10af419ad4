#include "document.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <filesystem>

namespace {

using Json = nlohmann::json;

struct Chunks {
    std::string_view json, binary;
};

Chunks chunks_of(const Source &source) {
    const std::string_view bytes = source.bytes;
    if (!starts_with(bytes, "glTF")) return {source.text(), {}};
    constexpr std::size_t header = 12, chunk_header = 8;
    if (bytes.size() < header + chunk_header || bytes.size() < number_at<std::uint32_t>(bytes, 8)) fail("is cut off");
    if (number_at<std::uint32_t>(bytes, 4) != 2) fail("is not of glTF's version 2");
    const std::string_view json = bytes.substr(header + chunk_header, number_at<std::uint32_t>(bytes, header));
    return {json, bytes.substr(std::min(bytes.size(), header + 2 * chunk_header + json.size()))};
}

void require_known_extensions(const Json &json) {
    for (const std::string name : json.value("extensionsRequired", Json::array())) {
        const bool is_read =
            name == "KHR_mesh_quantization" || name == "EXT_mesh_gpu_instancing" || name == "KHR_node_visibility";
        const auto names = [&](const char *topic) { return contains(name, topic); };
        const auto appearance = {"_material", "_texture", "_light", "_image", "_technique", "_animation", "_xmp"};
        if (!is_read && std::none_of(appearance.begin(), appearance.end(), names))
            fail("needs " + name + "; export it without that");
    }
}

/// Throws for a member of the wrong type, which tinygltf would take for an absent one. An index may be written as 1.0.
void require_types(Json &json) {
    for (Json &node : json["nodes"]) {
        if (node.contains("mesh")) node["mesh"] = node["mesh"].get<int>();
        if (node.contains("children")) node["children"] = node["children"].get<std::vector<int>>();
        for (const char *key : {"matrix", "translation", "rotation", "scale"})
            if (node.contains(key)) node[key] = node[key].get<std::vector<double>>();
    }
    for (Json &mesh : json["meshes"])
        for (Json &primitive : mesh.at("primitives").get_ref<Json::array_t &>())
            if (primitive.contains("indices")) primitive["indices"] = primitive["indices"].get<int>();
}

std::string percent_decoded(const std::string &uri) {
    std::string path;
    for (std::size_t i = 0; i < uri.size(); i++) {
        const bool is_escape = uri[i] == '%' && i + 2 < uri.size() && std::isxdigit(std::uint8_t(uri[i + 1])) &&
                               std::isxdigit(std::uint8_t(uri[i + 2]));
        path += is_escape ? char(std::stoi(uri.substr(i + 1, 2), nullptr, 16)) : uri[i];
        i += is_escape ? 2 : 0;
    }
    return path;
}

std::string buffer_file(const Source &source, const std::string &uri) try {
    namespace fs = std::filesystem;
    return contents((fs::u8path(source.path).parent_path() / fs::u8path(percent_decoded(uri))).u8string());
} catch (const std::runtime_error &error) {
    fail("its buffer " + percent_decoded(uri) + " cannot be read: " + error.what());
}

/// tinygltf takes a plus sign for a space, looks in the current folder too, and refuses a file with padding or a media
/// type that it does not know. So it is given each buffer's bytes under that buffer's number.
std::vector<std::string> fetch_buffers(const Source &source, std::string_view binary, Json &buffers) {
    std::vector<std::string> all;
    for (Json &buffer : buffers) {
        const std::string uri = buffer.value("uri", "");
        if (const std::size_t data = uri.find(";base64,"); starts_with(uri, "data:") && data != uri.npos) {
            buffer["uri"] = "data:application/octet-stream" + uri.substr(data);
            continue;
        }
        std::string bytes = uri.empty() ? std::string(std::exchange(binary, {})) : buffer_file(source, uri);
        const std::size_t length = buffer.at("byteLength");
        if (bytes.size() < length)
            fail("is cut off: " + (uri.empty() ? "a buffer" : percent_decoded(uri)) + " is too short");
        bytes.resize(length);
        buffer["uri"] = std::to_string(all.size());
        all.push_back(std::move(bytes));
    }
    return all;
}

double component_at(std::string_view bytes, std::size_t offset, int type, bool is_normalised) {
    const auto integer = [&](auto value) {
        return is_normalised ? std::max(double(value) / std::numeric_limits<decltype(value)>::max(), -1.0) : value;
    };
    switch (type) {
    case TINYGLTF_COMPONENT_TYPE_BYTE:
        return integer(number_at<std::int8_t>(bytes, offset));
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
        return integer(number_at<std::uint8_t>(bytes, offset));
    case TINYGLTF_COMPONENT_TYPE_SHORT:
        return integer(number_at<std::int16_t>(bytes, offset));
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
        return integer(number_at<std::uint16_t>(bytes, offset));
    case TINYGLTF_COMPONENT_TYPE_INT:
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
        return integer(number_at<std::uint32_t>(bytes, offset));
    case TINYGLTF_COMPONENT_TYPE_FLOAT:
        return number_at<float>(bytes, offset);
    default:
        return number_at<double>(bytes, offset);
    }
}

/// A run of elements in a buffer view.
struct Elements {
    int view;
    std::size_t offset, count, width;
    int type;
    bool is_normalised;
};

std::vector<double> read_elements(const tinygltf::Model &model, const Elements &run) {
    const tinygltf::BufferView &view = item_at(model.bufferViews, run.view, "buffer view");
    const std::vector<unsigned char> &buffer = item_at(model.buffers, view.buffer, "buffer").data;
    const int size = tinygltf::GetComponentSizeInBytes(std::uint32_t(run.type));
    if (size <= 0) fail("is not valid glTF: it has the component type " + std::to_string(run.type));
    const std::size_t packed = run.width * std::size_t(size), stride = view.byteStride ? view.byteStride : packed;
    // In doubles, which cannot wrap around.
    if (double(view.byteOffset) + double(view.byteLength) > double(buffer.size()) ||
        (run.count &&
         double(run.offset) + double(run.count - 1) * double(stride) + double(packed) > double(view.byteLength)))
        fail("is cut off or damaged: an accessor reaches past the end of buffer view " + std::to_string(run.view));
    const std::string_view bytes(reinterpret_cast<const char *>(buffer.data()) + view.byteOffset, view.byteLength);
    std::vector<double> values(run.count * run.width);
    for (std::size_t i = 0; i < run.count; i++)
        for (std::size_t j = 0; j < run.width; j++)
            values[i * run.width + j] =
                component_at(bytes, run.offset + i * stride + j * std::size_t(size), run.type, run.is_normalised);
    return values;
}

} // namespace

tinygltf::Model load_gltf(const Source &source) {
    const Chunks chunks = chunks_of(source);
    std::vector<std::string> buffers;
    std::string text;
    try {
        Json json = Json::parse(chunks.json);
        if (!starts_with(json.at("asset").value("version", ""), "2")) fail("is not of glTF's version 2");
        require_known_extensions(json);
        require_types(json);
        // A flaw in these loses no geometry.
        for (const char *list : {"animations", "cameras", "images", "materials", "samplers", "textures", "extensions"})
            json.erase(list);
        buffers = fetch_buffers(source, chunks.binary, json["buffers"]);
        text = json.dump();
    } catch (const Json::parse_error &error) {
        fail(error.byte > chunks.json.size()
                 ? "is cut off"
                 : "is not glTF: byte " + std::to_string(error.byte) + " is not valid JSON");
    } catch (const Json::exception &error) {
        fail(std::string("is not valid glTF: ") + error.what());
    }

    tinygltf::FsCallbacks files{};
    files.user_data = &buffers;
    files.FileExists = [](const std::string &, void *) { return true; };
    files.ExpandFilePath = [](const std::string &path, void *) { return path; };
    files.ReadWholeFile = [](std::vector<unsigned char> *out, std::string *, const std::string &number, void *all) {
        const std::string bytes = std::move(static_cast<std::vector<std::string> *>(all)->at(std::stoul(number)));
        out->assign(bytes.begin(), bytes.end());
        return true;
    };
    tinygltf::TinyGLTF loader;
    loader.SetFsCallbacks(files);
    tinygltf::Model model;
    std::string error, warning;
    // It may skip a primitive that it cannot parse, and leave only a message.
    if (!loader.LoadASCIIFromString(&model, &error, &warning, text.data(), unsigned(text.size()), "") || !error.empty())
        fail("is cut off or not valid glTF: " + error.substr(0, std::min<std::size_t>(error.find('\n'), 100)));
    return model;
}

std::vector<double> read_accessor(const tinygltf::Model &model, int index, std::size_t width) {
    const tinygltf::Accessor &given = item_at(model.accessors, index, "accessor");
    if (tinygltf::GetNumComponentsInType(std::uint32_t(given.type)) != int(width))
        fail("is not valid glTF: accessor " + std::to_string(index) + " has the wrong type");
    limits::triangles.enforce(double(given.count) / 3);
    Elements run{given.bufferView, given.byteOffset, given.count, width, given.componentType, given.normalized};
    std::vector<double> values = run.view < 0 ? std::vector<double>(run.count * width) : read_elements(model, run);
    if (!given.sparse.isSparse) return values;

    const auto &[count, is_sparse, indices, changes] = given.sparse;
    run = {changes.bufferView, std::size_t(changes.byteOffset), std::size_t(count), width, run.type, run.is_normalised};
    const std::vector<double> replacements = read_elements(model, run);
    const std::vector<double> places = read_elements(
        model, {indices.bufferView, std::size_t(indices.byteOffset), run.count, 1, indices.componentType, false});
    for (std::size_t i = 0; i < places.size(); i++) {
        if (!(places[i] >= 0 && places[i] < double(given.count)))
            fail("is not valid glTF: sparse accessor " + std::to_string(index) + " has an index out of range");
        std::copy_n(&replacements[i * width], width, &values[std::size_t(places[i]) * width]);
    }
    return values;
}
