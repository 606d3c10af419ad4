/* Support functions that fail or describe no convex shape, in every entry that takes one. */
#include "ring.h"

enum {
    FAILS,
    SILENT,
    NOT_A_NUMBER,
    HUGE_POINT,
    /* From here on they give points, and so may get an answer. */
    RANDOM,
    GROWING,
    SHRINKING,
    INSIDE_OUT,
    STUCK,
    STAR,
    ALTERNATING,
    DRIFTING,
    ROUGH,
    SLIGHTLY_ROUGH,
    CALLS_BACK,
    FAULTS
};

/* No call here may ask as often. Then the function fails, which ends it. */
enum { MOST_CALLS = 3000000 };

typedef struct {
    int fault;
    /* It is a ball of radius 0.5 until this call. */
    long onset, calls;
    uint64_t random;
} Liar;

static vde_shape *ring, *cube, *rod;
static vde_solid_bsp *solid;
static vde_world *world;

static double noise(Liar *liar) {
    liar->random = liar->random * 6364136223846793005u + 1442695040888963407u;
    return (double)(liar->random >> 11) * 0x1p-52 - 1;
}

static int32_t lie(void *user, const vde_vec3 *dir, vde_vec3 *out) {
    Liar *liar = user;
    const double top = fmax(fabs(dir->x), fmax(fabs(dir->y), fabs(dir->z))), age = (double)(liar->calls - liar->onset);
    const vde_vec3 way = {dir->x / top, dir->y / top, dir->z / top};
    const double length = sqrt(way.x * way.x + way.y * way.y + way.z * way.z);
    double radius = 0.5, blur = 0, shift = 0;
    if (!(length >= 1)) CHECK(!"a direction is finite and not zero");
    if (++liar->calls > MOST_CALLS) return 1;
    switch (age < 0 ? FAULTS : liar->fault) {
    case FAILS:
        return 3;
    case SILENT:
        return 0;
    case NOT_A_NUMBER:
        shift = NAN;
        break;
    case HUGE_POINT:
        shift = 1e300;
        break;
    case RANDOM:
        radius = 0, blur = 0.5;
        break;
    case GROWING:
        radius *= 1 + age / 16;
        break;
    case SHRINKING:
        radius /= 1 + age / 1024;
        break;
    case INSIDE_OUT:
        radius = -radius;
        break;
    case STUCK:
        radius = 0, shift = 0.5;
        break;
    case STAR:
        radius *= 0.7 + 0.3 * cos(9 * way.x / length) * cos(7 * way.z / length);
        break;
    case ALTERNATING:
        radius /= 1 + liar->calls % 2;
        break;
    case DRIFTING:
        shift = age * 1e-6;
        break;
    case ROUGH:
        blur = 1e-4;
        break;
    case SLIGHTLY_ROUGH:
        blur = 1e-8;
        break;
    case CALLS_BACK:
        if (age < 50) {
            const vde_ray ray = {{1, 0, 3}, {0, 0, -1}};
            const vde_status status = vde_world_raycast_any(
                world, &ray, 0, INFINITY, &(vde_query_options){sizeof(vde_query_options), 0, 2, NULL, 0});
            CHECK(vde_shape_raycast(ring, NULL, &ray, INFINITY, NULL) == VDE_HIT &&
                  (status >= 0 || status == VDE_ERR_BUSY));
        }
    }
    const double x = noise(liar), y = noise(liar), z = noise(liar), scale = radius / length;
    *out = (vde_vec3){way.x * scale + blur * x + shift, way.y * scale + blur * y, way.z * scale + blur * z};
    return 0;
}

static int32_t tetrahedron(void *user, const vde_vec3 *dir, vde_vec3 *out) {
    const double top = fmax(dir->x, fmax(dir->y, dir->z)), *shift = user;
    *out = (vde_vec3){*shift + (top > 0 && top == dir->x), top > fmax(dir->x, 0) && top == dir->y,
                      top > fmax(fmax(dir->x, dir->y), 0)};
    return 0;
}

static int32_t any_manifolds(void *user, const vde_manifold *items, size_t count) {
    return (void)user, (void)items, count == 0;
}

static int32_t any_bodies(void *user, const vde_body *items, size_t count) {
    return (void)user, (void)items, count == 0;
}

enum { ENTRIES = 36 };

/* `shape` is the world's body 1, where it is sunk into the ring. */
static vde_status enter(int entry, const vde_support *support, vde_shape *shape) {
    static double shifts[2] = {-0.2, 0.9};
    const vde_support inner = {tetrahedron, shifts}, outer = {tetrahedron, shifts + 1};
    const vde_pose sunk = moved(1, 0.1, 0.7), resting = moved(0.5, 0.5, 1.5), above = moved(1, 0, 3);
    const vde_pose rolled = {{{1, 0, 0, 0.6}, {0, 0.8, -0.6, 0.5}, {0, 0.6, 0.8, 1.5}}};
    const vde_motion still = {moved(0, 0, 0), moved(0, 0, 0)}, falling = {above, ring_tilt},
                     rolling = {resting, rolled};
    const vde_cast_options sliding = {.struct_size = sizeof sliding, .flags = VDE_CAST_FROM_CONTACT, .tolerance = 1e-3};
    const vde_ray ray = {{1.1, 0.1, 3}, {0, 0, -3}};
    const vde_probe probe = {ray.origin, ray.dir, 0, 9};
    const vde_body_pair *pairs;
    const vde_clash *clashes;
    size_t count;
    union {
        vde_sphere sphere;
        vde_oriented_box box;
        vde_manifold manifold;
        vde_ray_hit hit;
        vde_probe_hit probe;
        vde_pose pose;
    } out;
    switch (entry) {
    case 0:
        return vde_gjk_intersect(support, &outer);
    case 1:
        return vde_gjk_distance(&outer, support, NULL);
    case 2:
        return vde_gjk_full(support, &inner, NULL);
    case 3:
        return vde_gjk_full(support, support, NULL);
    case 4:
        return vde_shape_bounding_sphere(shape, &sunk, &out.sphere);
    case 5:
        return vde_shape_oriented_box(shape, &sunk, &out.box);
    case 6:
        return vde_shape_raycast(shape, &sunk, &ray, INFINITY, NULL);
    case 7:
        return vde_shape_raycast_batch(shape, &sunk, &ray, 1, INFINITY, &out.hit);
    case 8:
        return vde_shape_probe(shape, &sunk, &probe, 1, NULL, &out.probe);
    case 9:
        return vde_shape_closest_point(shape, &sunk, &ray.origin, INFINITY, NULL);
    case 10:
        return vde_shape_contains_point(shape, &above, &ray.origin);
    case 11:
        return vde_convex_contact(rod, NULL, shape, &sunk, NULL);
    case 12:
        return vde_convex_manifold(rod, NULL, shape, &sunk, 0.1, NULL, &out.manifold);
    case 13:
        return vde_shape_intersect(ring, NULL, shape, &sunk);
    case 14:
        return vde_shape_distance(shape, &above, ring, NULL, INFINITY, NULL);
    case 15:
        return vde_mesh_manifolds(ring, NULL, shape, &sunk, 0.01, any_manifolds, NULL);
    case 16:
        return vde_shape_check(ring, NULL, shape, &sunk, NULL, NULL);
    case 17:
        return vde_shape_check(shape, &sunk, rod, NULL, NULL, NULL);
    case 18:
        return vde_shape_check(cube, NULL, shape, &resting, NULL, NULL);
    case 19:
        return vde_shape_cast(ring, &still, shape, &falling, 0, NULL);
    case 20:
        return vde_shape_cast(shape, &falling, rod, &still, 0.01, NULL);
    case 21:
        return vde_shape_cast_with_options(cube, &still, shape, &rolling, &sliding, NULL);
    case 22:
        return vde_shape_cast_with_options(ring, &still, shape, &falling, &sliding, NULL);
    case 23:
        return vde_solid_bsp_trace_convex(solid, NULL, shape, &above, &ray.dir, NULL);
    case 24:
        return vde_world_collisions(world, &pairs, &count);
    case 25:
        return vde_world_check(world, NULL, &clashes, &count);
    case 26:
        return vde_world_raycast(world, &ray, 0, INFINITY, NULL, NULL);
    case 27:
        return vde_world_raycast_batch(world, &ray, 1, 0.7, INFINITY, NULL, &out.hit);
    case 28:
        return vde_world_probe(world, &probe, 1, NULL, NULL, &out.probe);
    case 29:
        return vde_world_intersect(world, shape, &sunk, NULL, any_bodies, NULL);
    case 30:
        return vde_world_distance(world, shape, &above, INFINITY, NULL, NULL, NULL);
    case 31:
        return vde_world_closest_point(world, &ray.origin, INFINITY, NULL, NULL, NULL);
    case 32:
        return vde_world_cast(world, shape, &falling, NULL, NULL, NULL, NULL);
    case 33:
        return vde_world_move_and_slide(world, shape, &above, &ray.dir, NULL, NULL, NULL, NULL, &out.pose);
    case 34:
        return vde_world_push_out(world, shape, &sunk, 0.01, NULL, &out.pose);
    default:
        return vde_world_intersect_aabb(world, &(vde_aabb){{1, 0, 1}, {2, 1, 2}}, NULL, any_bodies, NULL);
    }
}

static void try_liar(int entry, Liar liar) {
    const vde_support support = {lie, &liar};
    const vde_pose sunk = moved(1, 0.1, 0.7);
    vde_shape *shape = NULL;
    CHECK(vde_world_new(NULL, &world) == VDE_OK && vde_world_add(world, ring, NULL, NULL) == VDE_OK);
    vde_status status = entry < 4 ? VDE_OK : vde_shape_new_support(&support, NULL, &shape);
    if (shape) CHECK(vde_world_add(world, shape, &sunk, NULL) == VDE_OK);
    if (status == VDE_OK) status = enter(entry, &support, shape);

    const int has_lied = liar.calls > liar.onset && liar.fault != CALLS_BACK;
    const int is_refusal = status == (liar.fault == HUGE_POINT ? VDE_ERR_LIMIT : VDE_ERR_CALLBACK);
    const int holds = liar.calls <= MOST_CALLS &&
                      (!has_lied             ? status >= 0
                       : liar.fault < RANDOM ? is_refusal && liar.calls == liar.onset + 1
                                             : is_refusal || status == VDE_ERR_NO_CONVERGENCE || status >= 0);
    if (!holds)
        printf("entry %d, fault %d from call %ld: %s after %ld calls\n", entry, liar.fault, liar.onset,
               vde_status_name(status), liar.calls);
    CHECK(holds);
    vde_world_free(world);
    vde_shape_release(shape);
}

int main(void) {
    static const long onsets[] = {0, 6, 15, 200};
    ring = new_ring(8), cube = new_cube();
    CHECK(vde_shape_new_cylinder(0.8, 0.4, &rod) == VDE_OK && vde_solid_bsp_new(ring, NULL, &solid) == VDE_OK);
    for (int entry = 0; entry < ENTRIES; entry++)
        for (int fault = 0; fault < FAULTS; fault++)
            for (size_t at = 0; at < sizeof onsets / sizeof *onsets; at++)
                try_liar(entry, (Liar){fault, onsets[at], 0, at});
    vde_solid_bsp_free(solid);
    vde_shape_release(ring), vde_shape_release(cube), vde_shape_release(rod);
    return finish();
}
