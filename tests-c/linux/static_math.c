/* A host that links the static library keeps the C library's mathematical functions, and their errno. */
#define _GNU_SOURCE
#include "../harness.h"

#include <dlfcn.h>
#include <errno.h>

int main(void) {
    volatile double negative = -1, zero = 0;
    double (*system_cbrt)(double);
    vde_shape_release(new_cube());

    errno = 0;
    CHECK(isnan(fmod(negative, zero)) && errno == EDOM);
    errno = 0;
    CHECK(isnan(sqrt(negative)) && errno == EDOM);

    void *const symbol = dlsym(dlopen("libm.so.6", RTLD_NOW), "cbrt");
    int differences = 0;
    memcpy(&system_cbrt, &symbol, sizeof symbol);
    for (int at = 1; symbol && at < 1000; at++) differences += cbrt(at - negative) != system_cbrt(at - negative);
    CHECK(symbol && differences == 0);
    return finish();
}
