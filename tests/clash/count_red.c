/* Prints the width of a PNG file, and how many of its pixels are red. */
#include <png.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (argc != 2 || !png_image_begin_read_from_file(&png, argv[1])) return 1;
    png.format = PNG_FORMAT_RGB;
    unsigned char *bytes = malloc(PNG_IMAGE_SIZE(png));
    if (!bytes || !png_image_finish_read(&png, NULL, bytes, 0, NULL)) return 1;
    int red = 0;
    for (const unsigned char *p = bytes; p < bytes + PNG_IMAGE_SIZE(png); p += 3)
        red += p[0] > 150 && p[1] < 0.6 * p[0] && p[2] < 0.6 * p[0];
    printf("%u %d\n", png.width, red);
    free(bytes);
    return 0;
}
