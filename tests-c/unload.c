/* A thread loads the library, makes it start threads and record an error, unloads it, and only then ends. */
#include <vde/collision.h>

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

enum { TRIANGLES = 50000 };
static vde_vec3 soup[3 * TRIANGLES];

#define FIND(name) ((__typeof__(&name))dlsym(library, #name))

static void *use_and_unload(void *path) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    vde_shape *mesh = NULL;
    if (!library) return NULL;
    const int works = FIND(vde_set_thread_count)(3) == VDE_OK &&
                      FIND(vde_shape_new_mesh)(soup, 3 * TRIANGLES, NULL, TRIANGLES, NULL, &mesh) == VDE_OK &&
                      FIND(vde_tri_tri_intersect)(NULL, NULL) == VDE_ERR_NULL;
    FIND(vde_shape_release)(mesh);
    return dlclose(library) == 0 && works ? path : NULL;
}

int main(int argc, char **argv) {
    int passed = 0;
    for (int round = 0; argc == 2 && round < 3; round++) {
        pthread_t thread;
        void *outcome = NULL;
        passed += !pthread_create(&thread, NULL, use_and_unload, argv[1]) && !pthread_join(thread, &outcome) && outcome;
    }
    printf("%d passed, %d failed\n", passed, 3 - passed);
    return passed != 3;
}
