// Convex shapes, contacts, and a host's own types.
#include "harness.hpp"

// The members by which the three libraries' types are recognised, and a type that has none of them.
namespace host {
struct GlmVec {
    float x, y, z;
};
struct GlmMat {
    struct col_type {
        float entries[4];
        float operator[](int i) const { return entries[i]; }
        static constexpr int length() { return 4; }
    } columns[4];
    static constexpr int length() { return 4; }
    const col_type &operator[](int i) const { return columns[i]; }
};
struct EigenVec {
    double x() const { return 1; }
    double y() const { return 2; }
    double z() const { return 3; }
};
struct EigenMat {
    int size;
    std::array<double, 4> last_row = {0, 0, 0, 1};
    const EigenMat &matrix() const { return *this; }
    int rows() const { return size; }
    int cols() const { return size; }
    double operator()(int row, int column) const {
        return row == 3 ? last_row.at(std::size_t(column)) : column == 3 ? row + 1 : row == column;
    }
};
struct GpPnt {
    double X() const { return 1; }
    double Y() const { return 2; }
    double Z() const { return 3; }
};
struct GpTrsf {
    GpPnt TranslationPart() const { return {}; }
    double Value(int row, int column) const { return column == 4 ? row : row == column; }
};
struct GlmQuat {
    float x, y, z, w;
};
struct EigenQuat : EigenVec {
    double w() const { return 4; }
};
struct GpQuaternion : GpPnt {
    double W() const { return 4; }
};
struct QtQuaternion : EigenVec {
    double scalar() const { return 4; }
};
struct Millimetres {
    int xyz[3];
};
} // namespace host

template <> struct vde::core::PointTraits<host::Millimetres> {
    static std::array<double, 3> coordinates(const host::Millimetres &p) {
        return {p.xyz[0] / 1000.0, p.xyz[1] / 1000.0, p.xyz[2] / 1000.0};
    }
};

namespace {

void conversions() {
    const host::GlmMat glm = {{{{1, 0, 0, 0}}, {{0, 1, 0, 0}}, {{0, 0, 1, 0}}, {{1, 2, 3, 1}}}};
    for (const Point3D &point : std::vector<Point3D>{host::GlmVec{1, 2, 3}, host::EigenVec(), host::GpPnt(),
                                                     host::Millimetres{{1000, 2000, 3000}}})
        CHECK(point == Point3D(1, 2, 3));
    for (const Pose &pose : std::vector<Pose>{glm, host::EigenMat{4}, host::GpTrsf()})
        CHECK(pose.apply({1, 0, 0}) == Point3D(2, 2, 3));
    CHECK_THROWS(VDE_ERR_INVALID, Pose(host::EigenMat{3}));
    CHECK(Shape::sphere(1).closest_point(host::GpTrsf(), host::GlmVec{1, 2, 9}).value().distance == 5);
    CHECK(!is_closed(Shape::mesh(std::vector<host::GlmVec>{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {{0, 1, 2}})));
    CHECK(hull_geometry(Shape::hull(std::vector<host::GlmVec>{{0, 0, 0}, {1, 0, 0}, {2, 0, 0}})).vertices.size() == 2);
}

void a_last_row_must_be_affine() {
    CHECK(Pose(host::EigenMat{4, {1e-7, -0.0, 0, 1 - 1e-7}}).m[2][3] == 3);
    for (const std::array<double, 4> &row :
         {std::array<double, 4>{1, 0, 0, 1}, {0, 2, 0, 1}, {0, 0, -1, 1}, {0, 0, 0, 2}, {0, 0, 0, NAN}})
        CHECK_THROWS(VDE_ERR_INVALID, Pose(host::EigenMat{4, row}));
    const host::GlmMat transposed = {{{{1, 0, 0, 1}}, {{0, 1, 0, 2}}, {{0, 0, 1, 3}}, {{0, 0, 0, 1}}}};
    CHECK_THROWS(VDE_ERR_INVALID, Pose(transposed));
}

template <class Quaternion> void a_quaternion_is_a_rotation_and_no_point(const Quaternion &quaternion) {
    static_assert(!std::is_constructible_v<Point3D, Quaternion>);
    CHECK(near(Pose::from_quaternion(quaternion, {1, 0, 0}).apply({15, 0, 0}), {3, 14, -5}));
}

void shapes() {
    const Pose raised = Pose::translation({0, 0, 2});
    for (const Shape &shape :
         {Shape::sphere(1), Shape::box({1, 1, 1}), Shape::capsule(0.5, 0.5), Shape::cylinder(1, 1), Shape::cone(1, 1),
          Shape::ellipsoid({2, 3, 1}), Shape::hull({{0, 0, 1}, {1, 0, -1}, {0, 1, 0}})}) {
        CHECK(shape.support(raised, {0, 0, 1}).value().z == 3 && shape.aabb(raised).value().min.z == 1);
        const OrientedBox box = shape.oriented_box(raised).value();
        const Sphere sphere = shape.bounding_sphere(raised).value();
        const Point3D top = shape.support(raised, {0, 0, 1}).value();
        CHECK((top - sphere.center).norm() <= sphere.radius);
        CHECK(Shape::box(box.half_extents).closest_point(box.pose, top, 0).has_value());
    }
    CHECK(hull_geometry(Shape::hull({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}})).triangles.size() == 4);
    CHECK(!Shape::mesh(std::vector<Triangle3D>()).aabb());
    CHECK_THROWS(VDE_ERR_INVALID, Shape::cone(-1, 1));
}

void callbacks() {
    auto is_faulty = std::make_shared<bool>(false);
    World world;
    {
        const Shape ball = Shape::from_support(
            [is_faulty](const Vector3D &d) { return *is_faulty ? throw HostFault() : d.normalized(); });
        world.add(ball);
        world.add(cube_mesh());
    }
    CHECK(is_faulty.use_count() == 2 && world.collisions().size() == 1);
    *is_faulty = true;
    world.set_pose(1, Pose::translation({0.1, 0, 0}));
    CHECK(throws_host_fault([&] { (void)world.collisions(); }));
    CHECK(throws_host_fault([] { Shape::from_support([](const Vector3D &) -> Point3D { throw HostFault(); }); }));
    CHECK_THROWS(VDE_ERR_NULL, Shape::from_support(nullptr));
    world.remove(0);
    CHECK(is_faulty.use_count() == 1);

    bool is_armed = false;
    world.add(Shape::from_support([&](const Vector3D &d) { return is_armed ? world.remove(1), d : d.normalized(); }));
    is_armed = true;
    CHECK_THROWS(VDE_ERR_BUSY, world.collisions());
}

void contacts() {
    const Shape box = Shape::box({0.25, 0.25, 0.25});
    ContactCache cache;
    const GJKResult sunk = convex_contact(box, {}, box, Pose::translation({0, 0.4, 0}), &cache);
    CHECK(sunk.intersect && near(sunk.depth, 0.1) && sunk.normal == Vector3D(0, 1, 0));
    const Manifold stacked = convex_manifold(box, {}, box, Pose::translation({0, 0, 0.5})).value();
    CHECK(stacked.end() - stacked.begin() == 4 && !convex_manifold(box, {}, box, Pose::translation({0, 0, 0.6})));
    const std::vector<Manifold> resting =
        mesh_manifolds(cube_mesh(), {}, Shape::sphere(0.1), Pose::translation({0.7, 0.3, 1.1}), 1e-6);
    CHECK(resting.size() == 1 && resting[0].triangle == 10 && near(resting[0].points[0].point_a, {0.7, 0.3, 1}));
}

} // namespace

int main() {
    conversions();
    a_last_row_must_be_affine();
    a_quaternion_is_a_rotation_and_no_point(host::GlmQuat{1, 2, 3, 4});
    a_quaternion_is_a_rotation_and_no_point(host::EigenQuat());
    a_quaternion_is_a_rotation_and_no_point(host::GpQuaternion());
    a_quaternion_is_a_rotation_and_no_point(host::QtQuaternion());
    a_quaternion_is_a_rotation_and_no_point(vde_quaternion{4, 1, 2, 3});
    shapes();
    callbacks();
    contacts();
    return finish();
}
