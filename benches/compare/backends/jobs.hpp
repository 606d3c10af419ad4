// The jobs that backends have in common. Most take a class `Mesh`, made of a Part and further arguments, with those of
// these members that they need:
//
//   double cast(ray)                            the t of the nearest hit, or 0
//   bool intersects(pose, other, pose)
//   std::size_t pairs(pose, other, pose)
//   double distance(pose, other, pose, bound)   anything above the bound, if they are farther apart than that
#pragma once

#include "../backend.hpp"

#include <memory>

namespace compare {

/// For a bound that is none. Not every peer takes infinity.
inline constexpr double unbounded = 1e30;

template <class Operation> Job each(Operation operation) {
    Job job;
    job.run = [operation](std::size_t begin, std::size_t end) mutable {
        double sum = 0;
        for (std::size_t i = begin; i < end; i++) sum += double(operation(i));
        return sum;
    };
    return job;
}

template <class Mesh, class... Arguments> Job ray_job(const Rays &in, Arguments... arguments) {
    return each(
        [&in, mesh = std::make_shared<Mesh>(in.mesh, arguments...)](std::size_t i) { return mesh->cast(in.rays[i]); });
}

template <class Mesh, class... Arguments> Job build_job(const Build &in, Arguments... arguments) {
    const auto mesh = std::make_shared<std::unique_ptr<Mesh>>();
    Job job = each([&in, mesh, arguments...](std::size_t) {
        *mesh = std::make_unique<Mesh>(in.mesh, arguments...);
        double sum = 0;
        for (const Ray3Dd &ray : in.rays) sum += (*mesh)->cast(ray);
        return sum;
    });
    job.reset = [mesh] { mesh->reset(); };
    return job;
}

template <class Mesh, class... Arguments> Job mesh_job(const MeshPairs &in, Arguments... arguments) {
    const auto mesh = std::make_shared<Mesh>(in.mesh, arguments...);
    if (in.query == MeshPairs::Query::intersect)
        return each([&in, mesh](std::size_t i) { return mesh->intersects(in.a, *mesh, in.b[i]); });
    if (in.query == MeshPairs::Query::pairs)
        return each([&in, mesh](std::size_t i) { return mesh->pairs(in.a, *mesh, in.b[i]); });
    return each([&in, mesh](std::size_t i) { return mesh->distance(in.a, *mesh, in.b[i], unbounded); });
}

/// Builds every part, sweeps the bodies' boxes along x, and asks about the pairs whose boxes are near.
template <class Mesh, class... Arguments> Job assembly_job(const Assembly &in, Arguments... arguments) {
    const auto meshes = std::make_shared<std::vector<std::unique_ptr<Mesh>>>();
    Job job = each([&in, meshes, arguments...](std::size_t) {
        for (const Part &part : in.parts) meshes->push_back(std::make_unique<Mesh>(part, arguments...));
        const auto local = mapped(in.parts, [](const Part &part) { return bounds_of(part.vertices); });
        std::vector<std::pair<AABB3D, std::size_t>> sweep;
        for (std::size_t i = 0; i < in.poses.size(); i++)
            sweep.emplace_back(posed(in.poses[i], local[in.part_of[i]]), i);
        std::sort(sweep.begin(), sweep.end(), [](auto &a, auto &b) { return a.first.min.x < b.first.min.x; });
        // With room for the rounding of the boxes.
        const double gap = in.clearance + 1e-9;
        std::size_t count = 0;
        for (auto i = sweep.begin(); i != sweep.end(); ++i)
            for (auto j = i + 1; j != sweep.end() && j->first.min.x <= i->first.max.x + gap; ++j) {
                if (!overlap(i->first, j->first, gap)) continue;
                Mesh &a = *(*meshes)[in.part_of[i->second]], &b = *(*meshes)[in.part_of[j->second]];
                const Pose &pose_a = in.poses[i->second], &pose_b = in.poses[j->second];
                count += a.intersects(pose_a, b, pose_b) ||
                         (in.clearance > 0 && a.distance(pose_a, b, pose_b, gap) <= in.clearance);
            }
        return count;
    });
    job.reset = [meshes] { meshes->clear(); };
    return job;
}

/// A `Boxes` is made at frame 0 of the input and further arguments, and has `step(frame)` and `candidates()`.
template <class Boxes, class... Arguments> Job broad_job(const MovingBoxes &in, Arguments... arguments) {
    const auto boxes = std::make_shared<std::unique_ptr<Boxes>>();
    Job job = each([boxes](std::size_t i) { return (*boxes)->step(i + 1), 0; });
    job.reset = [&in, boxes, arguments...] {
        boxes->reset();
        *boxes = std::make_unique<Boxes>(in, arguments...);
        (*boxes)->step(0);
    };
    job.candidates = [boxes] { return (*boxes)->candidates(); };
    return job;
}

} // namespace compare
