// Rules, nodes, copies and questions, through the C++ header.
#include "harness.hpp"

int main() {
    World world;
    const AssemblyNode node = world.add_node(VDE_NO_INDEX, Pose::translation({0.9, 0, 0}));
    const Body fixed = world.add(cube_mesh()), moving = world.add(cube_mesh());
    world.set_node(moving, node, Pose());
    world.set_class(moving, 3);
    world.set_class_rule(3, VDE_NO_INDEX, ClashRule{0.2, {}, false, 77});
    CHECK(world.check().at(0).kind == ClashKind::contact && world.check()[0].rule() == 77);
    world.set_body_rule(fixed, moving, ClashRule{});
    CHECK(world.check().at(0).kind == ClashKind::clash && world.check()[0].rule() == 0);
    CHECK_THROWS(VDE_ERR_INVALID, world.set_body_rule(fixed, moving, ClashRule{-1.0}));

    CHECK(world.try_body(moving, Pose::translation({1, 0, 0})).at(0).kind == ClashKind::contact);
    CHECK(world.try_node(node, Pose::translation({2, 0, 0})).empty());
    world.set_node_pose(node, Pose::translation({1.5, 0, 0}));
    const auto nearest = world.nearest_pair({{}, node}, {}).value();
    CHECK(nearest.a == moving && nearest.b == fixed && near(nearest.distance, 0.5));
    CHECK(world.any_pair_within({}, {}, 0.5) && !world.any_pair_within({std::vector<Body>()}, {}, 9));

    World copy = world.copy();
    ClashOptions options{0.01, 1};
    options.found = [](const Clash &) -> bool { throw HostFault(); };
    CHECK(throws_host_fault([&] { (void)copy.check(options); }));
    world.take_results(copy);
    std::size_t searched = 9, told = 0;
    options.found = [&](const Clash &found) { return told += found.kind == ClashKind::clearance, true; };
    options.progress = [&](std::size_t, std::size_t total) { return searched = total, true; };
    CHECK(world.try_check(options).value().size() == 1 && searched == 0 && told == 1);
    options.progress = [](std::size_t, std::size_t) { return false; };
    CHECK(!world.try_check(options));

    world.set_node_options(node, {/* is_enabled */ false});
    world.set_sides(node, VDE_NO_INDEX);
    CHECK(world.check({0.01, 1}).empty());
    world.set_sides(VDE_NO_INDEX, VDE_NO_INDEX);
    world.set_node(moving, VDE_NO_INDEX);
    world.set_node_parent(node, world.add_node(), {});
    world.remove_node(node);
    CHECK(world.check({0.01, 1}).size() == 1);
    return finish();
}
