#include "picture.hpp"

#include <istream>

bool is_picture(std::istream &file) {
    // The signature; the header's length, type, width and height; 8-bit RGB, not interlaced; a checksum; the next
    // chunk.
    std::string head(41, ' ');
    file.read(head.data(), std::streamsize(head.size()));
    const auto number_at = [&](std::size_t offset) {
        std::uint32_t value = 0;
        for (const char byte : head.substr(offset, 4)) value = value << 8 | std::uint8_t(byte);
        return value;
    };
    const std::uint32_t width = number_at(16), height = number_at(20);
    return head.substr(0, 4) == "\x89PNG" && head.substr(24, 5) == std::string("\x08\x02\0\0\0", 5) &&
           head.substr(37) == "sRGB" && width <= max_picture_width && height <= max_picture_height &&
           (width == max_picture_width || height == max_picture_height);
}

#ifdef CLASH_HAS_PNG
#include <png.h>

void require_pictures() {}

std::string as_png(const Image &image) {
    png_image png{};
    png.version = PNG_IMAGE_VERSION;
    png.width = png_uint_32(image.width);
    png.height = png_uint_32(image.height);
    png.format = PNG_FORMAT_RGB;
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    std::string bytes(size, '\0');
    if (!png_image_write_to_memory(&png, bytes.data(), &size, 0, image.bytes.data(), 0, nullptr))
        throw std::runtime_error(std::string("--picture: ") + png.message);
    return bytes.substr(0, size);
}
#else
void require_pictures() { throw std::runtime_error("--picture: this build has no libpng; install it and build again"); }

std::string as_png(const Image &) { return require_pictures(), ""; }
#endif
