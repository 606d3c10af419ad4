#include "archive.hpp"
#include "../base/formats.hpp"
#include "source.hpp"

#include <zip.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>

namespace {

constexpr std::size_t chunk_size = 1 << 16;

void enforce_ratio(std::size_t unpacked, std::size_t packed) {
    if (unpacked > limits::small_archive) limits::compression.enforce(double(unpacked) / double(packed));
}

std::string gunzip(std::string_view packed) {
    z_stream stream{};
    constexpr int gzip_format = 16;
    if (inflateInit2(&stream, MAX_WBITS + gzip_format) != Z_OK) throw std::bad_alloc();
    const std::unique_ptr<z_stream, int (*)(z_stream *)> guard(&stream, inflateEnd);
    std::string unpacked;
    Bytef chunk[chunk_size];
    for (std::string_view rest = packed;;) {
        const std::size_t offered = std::min(rest.size(), chunk_size);
        stream.next_in = reinterpret_cast<const Bytef *>(rest.data());
        stream.avail_in = uInt(offered);
        stream.next_out = chunk;
        stream.avail_out = chunk_size;
        const int status = inflate(&stream, Z_NO_FLUSH);
        if (status == Z_BUF_ERROR) fail("is cut off");
        if (status != Z_OK && status != Z_STREAM_END) fail("is damaged: it cannot be unpacked");
        rest.remove_prefix(offered - stream.avail_in);
        unpacked.append(reinterpret_cast<const char *>(chunk), chunk_size - stream.avail_out);
        enforce_ratio(unpacked.size(), packed.size());
        if (status != Z_STREAM_END) continue;
        // A gzip file may be several, end to end.
        if (!starts_with(rest, "\x1F\x8B")) return unpacked;
        inflateReset(&stream);
    }
}

} // namespace

ZipArchive::ZipArchive(const std::string &bytes) : zip_(nullptr, zip_discard), packed_size_(bytes.size()) {
    if (!starts_with(bytes, "PK")) fail("is not a ZIP archive, as its extension says");
    zip_source_t *source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
    if (!source) throw std::bad_alloc();
    zip_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
    if (zip_) return;
    zip_source_free(source);
    fail("is cut off or damaged: it cannot be unpacked");
}

std::vector<std::string> ZipArchive::names() const {
    std::vector<std::string> all;
    for (zip_int64_t i = 0; i < zip_get_num_entries(zip_.get(), 0); i++)
        if (const char *name = zip_get_name(zip_.get(), zip_uint64_t(i), 0)) all.push_back(name);
    return all;
}

std::optional<std::string> ZipArchive::read(const std::string &name) {
    // Only the exact search is hashed.
    zip_int64_t index = zip_name_locate(zip_.get(), name.c_str(), 0);
    if (index < 0) index = zip_name_locate(zip_.get(), name.c_str(), ZIP_FL_NOCASE);
    if (index < 0) return std::nullopt;
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t *)> file(zip_fopen_index(zip_.get(), zip_uint64_t(index), 0),
                                                                  zip_fclose);
    if (!file) fail(name + " cannot be unpacked: " + zip_strerror(zip_.get()));
    std::string unpacked;
    char chunk[chunk_size];
    while (const zip_int64_t count = zip_fread(file.get(), chunk, sizeof chunk)) {
        if (count < 0) fail("is damaged: " + name + " cannot be unpacked: " + zip_file_strerror(file.get()));
        unpacked.append(chunk, std::size_t(count));
        enforce_ratio(unpacked_size_ += std::size_t(count), packed_size_);
    }
    return unpacked;
}

std::string unpack_single_file(const std::string &bytes) {
    if (starts_with(bytes, "\x1F\x8B")) return gunzip(bytes);
    if (!starts_with(bytes, "PK")) fail("is neither gzip nor ZIP; if it is plain STEP, name it .stp");
    ZipArchive archive(bytes);
    std::vector<std::string> names = archive.names();
    const auto is_other = [](const std::string &name) {
        return format_of(name) != Format::step || starts_with(name, "__MACOSX/");
    };
    if (names.size() > 1) names.erase(std::remove_if(names.begin(), names.end(), is_other), names.end());
    if (names.size() != 1) fail("holds " + counted(names.size(), "STEP file", "STEP files") + "; unpack it first");
    return archive.read(names[0]).value();
}
