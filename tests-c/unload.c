/* A thread loads the library, makes it start threads and record an error, unloads it, and only then ends. */
#include <vde/collision.h>

#include <stdio.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>
#define LOAD(path) LoadLibraryA(path)
#define LOOK_UP GetProcAddress
#define UNLOAD(library) FreeLibrary(library)
#define IS_LOADED(path) (GetModuleHandleA(path) != NULL)
#else
#include <dlfcn.h>
#include <pthread.h>
#define LOAD(path) dlopen(path, RTLD_NOW | RTLD_LOCAL)
#define LOOK_UP dlsym
#define UNLOAD(library) (dlclose(library) == 0)
#define IS_LOADED(path) (dlopen(path, RTLD_NOW | RTLD_NOLOAD) != NULL)
#endif

enum { TRIANGLES = 50000 };
static vde_vec3 soup[3 * TRIANGLES];
static int passed;

/* C has no cast from an object pointer to a function pointer. */
static void find(void *library, const char *name, void *function) {
    const uintptr_t address = (uintptr_t)LOOK_UP(library, name);
    memcpy(function, &address, sizeof address);
}

static void *use_and_unload(void *path) {
    vde_status (*set_thread_count)(uint32_t);
    vde_status (*new_mesh)(const vde_vec3 *, size_t, const uint32_t *, size_t, const vde_mesh_options *, vde_shape **);
    void (*release)(const vde_shape *);
    void *library = LOAD(path);
    vde_shape *mesh = NULL;
    if (!library) return NULL;
    find(library, "vde_set_thread_count", &set_thread_count);
    find(library, "vde_shape_new_mesh", &new_mesh);
    find(library, "vde_shape_release", &release);
    const int works = set_thread_count(3) == VDE_OK &&
                      new_mesh(soup, 3 * TRIANGLES, NULL, TRIANGLES, NULL, &mesh) == VDE_OK &&
                      new_mesh(soup, 3, NULL, 1, NULL, NULL) == VDE_ERR_NULL;
    release(mesh);
    /* A destructor that is left on any thread would keep the library in memory. */
    passed += UNLOAD(library) && !IS_LOADED(path) && works;
    return NULL;
}

#ifdef _WIN32
static DWORD WINAPI start_thread(void *path) { return use_and_unload(path), 0; }
static void on_a_thread(char *path) {
    WaitForSingleObject(CreateThread(NULL, 0, start_thread, path, 0, NULL), INFINITE);
}
#else
static void on_a_thread(char *path) {
    pthread_t thread;
    if (!pthread_create(&thread, NULL, use_and_unload, path)) pthread_join(thread, NULL);
}
#endif

int main(int argc, char **argv) {
    for (int round = 0; argc == 2 && round < 3; round++) on_a_thread(argv[1]);
    printf("%d passed, %d failed\n", passed, 3 - passed);
    return passed != 3;
}
