/* A world in a host: rules, nodes, copies, checks in slices, and questions that change nothing. */
#include "harness.h"

static const vde_clash_options usual = {.struct_size = sizeof usual, .tolerance = 0.01};

/* A row of cubes along x. Bodies 0 and 1 overlap by 0.02, 1 and 2 touch, and 3 is 0.5 beyond 2. */
static vde_world *new_row(void) {
    vde_shape *cube = new_cube();
    vde_world *world = NULL;
    CHECK(vde_world_new(NULL, &world) == VDE_OK);
    for (int i = 0; i < 4; i++) {
        const vde_pose pose = moved((double[]){0.02, 1, 2, 3.5}[i], 0, 0);
        CHECK(vde_world_add(world, cube, &pose, NULL) == VDE_OK);
    }
    vde_shape_release(cube);
    return world;
}

/* Each finding as its bodies, its kind and its rule, as in "01c0 12t7": a clash, a touch, and n for near. */
static int finds(vde_world *world, const char *expected) {
    const vde_clash *found;
    size_t count;
    char text[64] = "", *end = text;
    if (vde_world_check(world, &usual, &found, &count) != VDE_OK) return 0;
    for (size_t i = 0; i < count; i++)
        end += sprintf(end, "%s%u%u%c%u", i ? " " : "", found[i].a, found[i].b, " ctn"[found[i].kind],
                       found[i].flags >> VDE_FLAG_RULE_SHIFT);
    if (strcmp(text, expected)) printf("found %s\n", text);
    return !strcmp(text, expected);
}

static void rules(void) {
    vde_world *world = new_row();
    const vde_rule hot = {.struct_size = sizeof hot, .flags = VDE_RULE_CLEARANCE, .clearance = 0.6, .id = 1};
    const vde_rule ignored = {.struct_size = sizeof ignored, .flags = VDE_RULE_IGNORE};
    vde_rule press = {.struct_size = sizeof press, .flags = VDE_RULE_TOLERANCE, .tolerance = 0.03, .id = 2};
    CHECK(finds(world, "01c0 12t0") && vde_world_set_class(world, 2, 5000) == VDE_OK);
    CHECK(vde_world_set_class_rule(world, VDE_NO_INDEX, 5000, &hot) == VDE_OK && finds(world, "01c0 12t1 23n1"));
    CHECK(vde_world_set_class_rule(world, 0, 5000, &ignored) == VDE_OK && finds(world, "01c0"));
    CHECK(vde_world_set_body_rule(world, 3, 2, &hot) == VDE_OK &&
          vde_world_set_body_rule(world, 0, 1, &press) == VDE_OK);
    CHECK(finds(world, "01t2 23n1") && vde_world_set_class_rule(world, 5000, 0, NULL) == VDE_OK);

    press.tolerance = -1;
    CHECK_ERROR(VDE_ERR_INVALID, "rule: tolerance", vde_world_set_body_rule(world, 0, 1, &press));
    press.tolerance = 0, press.clearance = 1;
    CHECK_ERROR(VDE_ERR_INVALID, "rule: clearance: is 1, but", vde_world_set_body_rule(world, 0, 1, &press));
    press.clearance = 0, press.id = 1 << 24;
    CHECK_ERROR(VDE_ERR_LIMIT, "rule: id", vde_world_set_class_rule(world, 0, 0, &press));
    CHECK_ERROR(VDE_ERR_INDEX, "b: there is no body 9", vde_world_set_body_rule(world, 0, 9, &hot));
    CHECK_ERROR(VDE_ERR_INVALID, "both stand for any",
                vde_world_set_class_rule(world, VDE_NO_INDEX, VDE_NO_INDEX, &hot));
    CHECK_ERROR(VDE_ERR_INVALID, "body_class", vde_world_set_class(world, 0, VDE_NO_INDEX));
    CHECK(finds(world, "01t2 12t1 23n1"));
    vde_world_free(world);
}

static void nodes(void) {
    vde_world *world = new_row();
    vde_node outer, inner, last;
    vde_body_info info;
    const vde_pose back = moved(-0.25, 0, 0), far = moved(1e30, 0, 0);
    CHECK(vde_world_add_node(world, VDE_NO_INDEX, NULL, &outer) == VDE_OK &&
          vde_world_add_node(world, outer, NULL, &inner) == VDE_OK);
    CHECK(vde_world_set_node(world, 0, outer, NULL) == VDE_OK && vde_world_set_node(world, 1, inner, NULL) == VDE_OK);
    CHECK(vde_world_set_node_flags(world, outer, VDE_NODE_ONE_PART) == VDE_OK && finds(world, "12t0"));
    CHECK(vde_world_set_node_flags(world, outer, VDE_NODE_DISABLED) == VDE_OK && finds(world, ""));
    CHECK(vde_world_set_node_flags(world, outer, 0) == VDE_OK &&
          vde_world_set_sides(world, outer, VDE_NO_INDEX) == VDE_OK);
    CHECK(finds(world, "12t0") && vde_world_set_sides(world, outer, outer) == VDE_OK && finds(world, "01c0"));
    CHECK(vde_world_set_sides(world, VDE_NO_INDEX, VDE_NO_INDEX) == VDE_OK);
    CHECK(vde_world_set_node_pose(world, outer, &back) == VDE_OK && finds(world, "01c0"));
    CHECK(vde_world_get_body(world, 1, &info) == VDE_OK && info.pose.m[0][3] == 0.75);

    CHECK_ERROR(VDE_ERR_INVALID, "cycle", vde_world_set_node_parent(world, outer, inner, NULL));
    CHECK_ERROR(VDE_ERR_INVALID, "still has 0 nodes and 1 bodies", vde_world_remove_node(world, inner));
    CHECK_ERROR(VDE_ERR_INVALID, "flags", vde_world_set_node_flags(world, outer, 4));
    CHECK(vde_world_add_node(world, inner, &far, &last) == VDE_OK &&
          vde_world_set_node(world, 3, last, NULL) == VDE_OK);
    CHECK_ERROR(VDE_ERR_LIMIT, "pose", vde_world_set_node_pose(world, outer, &far));
    CHECK(finds(world, "01c0") && vde_world_remove(world, 3) == VDE_OK && vde_world_remove_node(world, last) == VDE_OK);
    CHECK_ERROR(VDE_ERR_INDEX, "node: node 2 has been removed", vde_world_set_node(world, 2, last, NULL));
    CHECK(vde_world_set_node_parent(world, inner, VDE_NO_INDEX, NULL) == VDE_OK && finds(world, "12t0"));
    last = inner;
    for (int depth = 2; depth <= 256; depth++) CHECK(vde_world_add_node(world, last, NULL, &last) == VDE_OK);
    CHECK_ERROR(VDE_ERR_LIMIT, "limit of 256", vde_world_add_node(world, last, NULL, NULL));
    CHECK_ERROR(VDE_ERR_LIMIT, "limit of 256", vde_world_set_node_parent(world, inner, outer, NULL));
    vde_world_free(world);
}

static int32_t count_findings(void *user, const vde_clash *items, size_t count) {
    return *(size_t *)user += count, items[0].a >= items[0].b;
}

static int32_t note_total_and_stop(void *user, size_t done, size_t total) { return *(size_t *)user = total - done, 1; }

static void copies_and_slices(void) {
    vde_world *world = new_row(), *copy = NULL;
    const vde_clash *found;
    size_t count = 9, told = 0, left = 9;
    vde_clash_options sliced = usual;
    sliced.flags = VDE_CHECK_FINISH_PAIRS, sliced.progress = note_total_and_stop, sliced.user = &left,
    sliced.thread_count = 1;
    CHECK(vde_world_copy(world, &copy) == VDE_OK);
    CHECK(vde_world_check_and_visit(copy, &sliced, count_findings, &told, &found, &count) == VDE_ERR_CANCELLED);
    CHECK(left == 2 && count == 9 && vde_world_take_results(world, copy) == VDE_OK);
    CHECK(vde_world_check(world, &sliced, &found, &count) == VDE_OK && left == 1 && count == 2);
    CHECK(vde_world_check_and_visit(copy, &usual, count_findings, &told, &found, &count) == VDE_OK && told == 2);
    CHECK_ERROR(VDE_ERR_INVALID, "copy: is the world itself", vde_world_take_results(world, world));
    CHECK_ERROR(VDE_ERR_NULL, "out", vde_world_copy(world, NULL));
    vde_world_free(world);
    CHECK(finds(copy, "01c0 12t0"));
    vde_world_free(copy);
}

static void questions(void) {
    vde_world *world = new_row();
    const vde_pose between = moved(2.75, 0, 0), beside = moved(3, 0, 0), back = moved(-0.75, 0, 0);
    size_t told = 0;
    vde_node node;
    CHECK(vde_world_try_body(world, 0, &between, &usual, count_findings, &told) == VDE_HIT && told == 2);
    CHECK(vde_world_try_body(world, 3, &beside, &usual, count_findings, &told) == VDE_MISS && told == 3);
    CHECK(vde_world_add_node(world, VDE_NO_INDEX, NULL, &node) == VDE_OK &&
          vde_world_set_node(world, 3, node, NULL) == VDE_OK);
    CHECK(vde_world_try_node(world, node, &back, &usual, NULL, NULL) == VDE_HIT && finds(world, "01c0 12t0"));
    CHECK_ERROR(VDE_ERR_INDEX, "node", vde_world_try_node(world, 7, NULL, NULL, NULL, NULL));

    const vde_body listed[] = {1, 0, 9};
    const vde_body_set a = {.struct_size = sizeof a, .node = &node};
    vde_body_set b = {.struct_size = sizeof b, .bodies = listed, .body_count = 2};
    vde_body_pair pair;
    vde_closest closest;
    CHECK(vde_world_nearest_pair(world, &a, &b, INFINITY, &pair, &closest) == VDE_HIT && pair.a == 3 && pair.b == 1);
    CHECK(near(closest.distance, 1.5) && near(closest.point_a.x, 3.5));
    CHECK(vde_world_any_pair_within(world, &a, NULL, 0.5) == VDE_HIT &&
          vde_world_any_pair_within(world, &a, NULL, 0.4) == VDE_MISS);
    b.body_count = 3;
    CHECK_ERROR(VDE_ERR_INDEX, "b: bodies[2]", vde_world_any_pair_within(world, &a, &b, 1));
    vde_world_free(world);
}

int main(void) {
    rules();
    nodes();
    copies_and_slices();
    questions();
    return finish();
}
