#include "picture.hpp"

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
