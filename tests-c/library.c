/* Versions, status names, the error message, threads and poses. */
#include "harness.h"

static void names(void) {
    unsigned major, minor, patch;
    CHECK(sscanf(vde_version(), "%u.%u.%u", &major, &minor, &patch) == 3 &&
          vde_version_number() == major * 10000 + minor * 100 + patch);
    CHECK(strstr("avx2 sse2 neon", vde_simd_name()) && strlen(vde_simd_name()) == 4);
    CHECK(!strcmp(vde_status_name(VDE_OK), "VDE_OK") && !strcmp(vde_status_name(VDE_ERR_BUSY), "VDE_ERR_BUSY"));
    for (vde_status status = VDE_ERR_BUSY; status < 0; status++)
        CHECK(!strncmp(vde_status_name(status), "VDE_ERR_", 8));
    CHECK(!strcmp(vde_status_name(-99), "VDE_UNKNOWN_STATUS"));
}

static void messages(void) {
    CHECK(!strcmp(vde_last_error(), ""));
    CHECK_ERROR(VDE_ERR_LIMIT, "count: 4294967295 is more", vde_set_thread_count(0xFFFFFFFFu));
    CHECK(vde_set_thread_count(0) == VDE_OK && strstr(vde_last_error(), "count"));
}

static void poses(void) {
    double matrix[16] = {0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 7, 8, 9, 1};
    const double row_major[16] = {1, 0, 0, 7, 0, 1, 0, 8, 0, 0, 1, 9, 0, 0, 0, 1};
    const vde_pose expected = {{{0, -1, 0, 7}, {1, 0, 0, 8}, {0, 0, 1, 9}}};
    vde_pose pose;
    CHECK(vde_pose_from_column_major(matrix, &pose) == VDE_OK && !memcmp(&pose, &expected, sizeof pose));
    CHECK_ERROR(VDE_ERR_NULL, "matrix16", vde_pose_from_column_major(NULL, &pose));
    CHECK_ERROR(VDE_ERR_NULL, "out", vde_pose_from_column_major(matrix, NULL));
    CHECK_ERROR(VDE_ERR_INVALID, "row-major", vde_pose_from_column_major(row_major, &pose));
    matrix[10] = 25.4;
    CHECK_ERROR(VDE_ERR_INVALID, "into the vertices", vde_pose_from_column_major(matrix, &pose));
    matrix[15] = NAN;
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "matrix16", vde_pose_from_column_major(matrix, &pose));
    CHECK(!memcmp(&pose, &expected, sizeof pose));
}

static void failures(void) {
    vde_status status = VDE_ERR_NULL;
    CHECK(!VDE_FAILED(VDE_OK) && !VDE_FAILED(VDE_MISS) && !VDE_FAILED(VDE_HIT) && VDE_FAILED(VDE_ERR_BUSY));
    /* The macro evaluates its argument once, and as a whole. */
    CHECK(VDE_FAILED(status++) && status == VDE_OK && !VDE_FAILED(1 ? VDE_HIT : VDE_ERR_NULL));
}

int main(void) {
    failures();
    messages();
    names();
    poses();
    return finish();
}
