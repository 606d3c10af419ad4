// What solids share, through the C++ header.
#include "harness.hpp"

int main() {
    const Shape cube = cube_mesh(), box = Shape::box({0.25, 0.25, 0.25});
    const Pose sunk = Pose::translation({0.5, 0.5, 1.125}), resting = Pose::translation({0.5, 0.5, 1.25});
    const CommonVolume common = common_volume(cube, {}, box, sunk).value();
    CHECK(near(common.volume, 0.03125) && near(common.centroid, {0.5, 0.5, 0.9375}) && !common.has_open_mesh());
    CHECK(near(common_body(cube, {}, box, sunk).value().aabb({})->min, {0.25, 0.25, 0.875}));
    CHECK(!common_volume(cube, {}, box, resting) && !common_body(cube, {}, box, resting));
    CHECK(near(contact_area(cube, {}, box, resting, 0), 0.25) && contact_area(cube, {}, box, sunk, 0.01) == 0);
    CHECK(near(shape_escape(cube, {}, box, sunk).value(), {0, 0, 0.125}) && !shape_escape(cube, {}, box, resting));
    CHECK(near(shape_escape(box, {}, box, Pose::translation({0.1, 0, 0})).value(), {0.4, 0, 0}));
    CHECK(near(shape_escape(cube, {}, box, sunk, {{1, 0, 0}}).value(), {0.75, 0, 0}));
    CHECK(throws_host_fault(
        [&] { (void)common_volume(cube, {}, box, sunk, {[](auto, auto) -> bool { throw HostFault(); }}); }));

    const ClashDetails contact = check_details(cube, {}, box, resting, VDE_DETAIL_PATCHES | VDE_DETAIL_REGIONS).value();
    CHECK(contact.finding.kind == ClashKind::contact && contact.regions.at(0).triangles_b.empty() && !contact.body);
    double area = 0;
    for (const auto &polygon : contact.patches.at(0).polygons)
        for (std::size_t i = 2; i < polygon.size(); i++)
            area += (polygon[i - 1] - polygon[0]).cross(polygon[i] - polygon[0]).z / 2;
    CHECK(near(area, 0.25) && near(contact.area, 0.25) && contact.patches[0].triangle_b == VDE_NO_INDEX);

    World world;
    world.add(cube), world.add(box, sunk);
    CHECK(world.check().size() == 1 && world.describe(0, {std::vector<BodyPair>()}).empty());
    const ClashDetails clash = world.describe(VDE_DETAIL_BODY | VDE_DETAIL_VOLUME).at(0);
    CHECK(clash.finding.b == 1 && clash.common.volume == common.volume &&
          clash.body.contains_point({}, {0.5, 0.5, 0.9}));
    CHECK(near(world.escape(box, sunk, {}, {0, {1}}).value(), {0, 0, 0.125}));
    CHECK_THROWS(VDE_ERR_INDEX, world.describe(0, {std::vector<BodyPair>{{0, 7}}}));

    const auto manifolds = mesh_manifolds(cube, {}, cube, Pose::translation({0.25, 0, 0.999}));
    CHECK(manifolds.size() == 1 && manifolds[0].count == 4 && near(manifolds[0].normal, {0, 0, 1}));
    return finish();
}
