// CGAL. Epick's predicates are exact, so its yes/no answers are the reference. Rays use its plain double kernel.
#include "jobs.hpp"

#include <CGAL/AABB_traits.h>
#include <CGAL/AABB_tree.h>
#include <CGAL/AABB_triangle_primitive.h>
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/Simple_cartesian.h>
#include <boost/iterator/function_output_iterator.hpp>

#include <map>

namespace compare {
namespace {

using Exact = CGAL::Exact_predicates_inexact_constructions_kernel;
using Plain = CGAL::Simple_cartesian<double>;

template <class K> typename K::Point_3 point(Vector3D v) { return {v.x, v.y, v.z}; }
template <class K> typename K::Triangle_3 triangle(const Triangle3D &t) {
    return {point<K>(t.v0), point<K>(t.v1), point<K>(t.v2)};
}

template <class K> struct Mesh {
    using Triangles = std::vector<typename K::Triangle_3>;
    Triangles triangles;
    CGAL::AABB_tree<CGAL::AABB_traits<K, CGAL::AABB_triangle_primitive<K, typename Triangles::const_iterator>>> tree;
    explicit Mesh(const Part &part) {
        triangles.reserve(part.triangles.size());
        for (std::size_t i = 0; i < part.triangles.size(); i++)
            if (auto t = triangle<K>(triangle_of(part, i)); !t.is_degenerate())
                triangles.push_back(t); // as CGAL demands
        tree.insert(triangles.cbegin(), triangles.cend());
        tree.build();
    }
    double cast(const Ray3Dd &r) const {
        auto origin = point<K>(r.origin);
        typename K::Vector_3 dir(r.direction.x, r.direction.y, r.direction.z);
        auto hit = tree.first_intersection(typename K::Ray_3(origin, dir));
        auto *p = hit ? boost::get<typename K::Point_3>(&hit->first) : nullptr;
        return p ? (*p - origin) * dir / dir.squared_length() : 0;
    }
    // Every posed triangle of B against this tree: slow, but exactly the question that ours answers.
    std::size_t pairs(const Part &b, bool first_only) const {
        std::size_t count = 0;
        for (std::size_t f = 0; f < b.triangles.size() && !(count && first_only); f++) {
            auto t = triangle<K>(triangle_of(b, f));
            auto box = t.bbox();
            if (!CGAL::do_overlap(box, tree.bbox()) || t.is_degenerate()) continue;
            tree.all_intersected_primitives(
                box, boost::make_function_output_iterator([&](auto other) { count += CGAL::do_intersect(t, *other); }));
        }
        return first_only ? count > 0 : count;
    }
};

/// A part of an assembly. CGAL has no poses, so each of its bodies gets a tree.
struct Instanced {
    const Part &mesh;
    std::map<const Pose *, std::unique_ptr<Mesh<Exact>>> bodies;
    explicit Instanced(const Part &part) : mesh(part) {}
    bool intersects(const Pose &pose, const Instanced &b, const Pose &pose_b) {
        auto &body = bodies[&pose];
        if (!body) body = std::make_unique<Mesh<Exact>>(posed(pose, mesh));
        return body->pairs(posed(pose_b, b.mesh), true);
    }
    double distance(const Pose &, const Instanced &, const Pose &, double) const { return NAN; } // No row asks for it.
};

struct Cgal : Backend {
    Job job(const TrianglePairs &in) override {
        return each([a = mapped(in.a, triangle<Exact>), b = mapped(in.b, triangle<Exact>)](std::size_t i) {
            return CGAL::do_intersect(a[i], b[i]);
        });
    }
    Job job(const Build &in) override { return build_job<Mesh<Plain>>(in); }
    Job job(const Rays &in) override { return ray_job<Mesh<Plain>>(in); }
    Job job(const MeshPairs &in) override {
        return each([&in, a = std::make_shared<Mesh<Exact>>(posed(in.a, in.mesh))](std::size_t i) {
            return a->pairs(posed(in.b[i], in.mesh), in.query == MeshPairs::Query::intersect);
        });
    }
    Job job(const Assembly &in) override { return assembly_job<Instanced>(in); }
};

} // namespace

Backend *new_backend() { return new Cgal; }

} // namespace compare
