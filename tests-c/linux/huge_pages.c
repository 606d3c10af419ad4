/* The library's advice to use huge pages ends with the memory that it was given for. */
#include "../ring.h"

#include <malloc.h>

/* The kilobytes of this process that are marked with MADV_HUGEPAGE. */
static long advised(void) {
    char line[512];
    long size = 0, sum = 0;
    FILE *mappings = fopen("/proc/self/smaps", "r");
    CHECK(mappings);
    while (fgets(line, sizeof line, mappings))
        if (sscanf(line, "Size: %ld", &size) != 1 && !strncmp(line, "VmFlags:", 8) && strstr(line, " hg")) sum += size;
    fclose(mappings);
    return sum;
}

int main(void) {
#ifdef __GLIBC__
    /* Like many allocators, malloc now keeps large blocks for reuse. */
    CHECK(mallopt(M_MMAP_MAX, 0) && mallopt(M_TRIM_THRESHOLD, 1 << 30));
#endif
    FILE *support = fopen("/sys/kernel/mm/transparent_hugepage/enabled", "r");
    const long before = advised();
    vde_shape *ring = new_ring(300);
    if (support) CHECK(!fclose(support) && advised() > before + 8192);
    vde_shape_release(ring);
    CHECK(advised() == before);
    return finish();
}
