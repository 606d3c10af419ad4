// Part of <vde/collision.hpp>: many posed shapes at once.
#ifndef VDE_CPP_WORLD_HPP
#define VDE_CPP_WORLD_HPP

#include "check.hpp"

#include <memory>

namespace vde::collision {
inline namespace abi1 {

/// 0, 1, 2, ... in the order added, and never reused.
using Body = vde_body;
using BodyPair = vde_body_pair;

/// A set of posed shapes. It takes one call at a time, and its lists are sorted by (a, b).
class World {
public:
    World() {
        vde_world *handle = nullptr;
        detail::check(vde_world_new(nullptr, &handle));
        handle_.reset(handle);
    }

    vde_world *handle() const noexcept { return handle_.get(); }

    Body add(const Shape &shape, const Pose &pose = {}) {
        Body body;
        detail::check(vde_world_add(handle(), shape.handle(), detail::c(pose), &body));
        return body;
    }

    void remove(Body body) { detail::check(vde_world_remove(handle(), body)); }

    void set_pose(Body body, const Pose &pose) {
        detail::check(vde_world_set_poses(handle(), &body, detail::c(pose), 1));
    }

    /// Moves all of the bodies or, if it throws, none.
    void set_poses(const std::vector<Body> &bodies, const std::vector<Pose> &poses) {
        if (bodies.size() != poses.size()) throw Error(VDE_ERR_INVALID, "poses: there must be one for each body");
        detail::check(vde_world_set_poses(handle(), bodies.data(), detail::as<vde_pose>(poses.data()), poses.size()));
    }

    /// The pairs whose bounding boxes meet.
    [[nodiscard]] std::vector<BodyPair> candidates() { return pairs(vde_world_candidates); }

    /// The pairs that meet.
    [[nodiscard]] std::vector<BodyPair> collisions() { return pairs(vde_world_collisions); }

    /// The pairs that clash, touch or are within the clearance.
    [[nodiscard]] std::vector<Clash> check(const ClashOptions &options = {}) {
        const vde_clash_options converted = detail::c(options);
        const vde_clash *first = nullptr;
        std::size_t count = 0;
        detail::check(vde_world_check(handle(), &converted, &first, &count));
        std::vector<Clash> clashes(count);
        if (count) std::memcpy(detail::as<vde_clash>(clashes.data()), first, count * sizeof *first);
        return clashes;
    }

private:
    template <class List> std::vector<BodyPair> pairs(List list) {
        const BodyPair *first = nullptr;
        std::size_t count = 0;
        detail::check(list(handle(), &first, &count));
        return std::vector<BodyPair>(first, first + count);
    }

    struct Free {
        void operator()(vde_world *world) const noexcept { vde_world_free(world); }
    };
    std::unique_ptr<vde_world, Free> handle_;
};

/// The most threads that one call may use, for the whole process. 0 is one for each core.
inline void set_thread_count(std::uint32_t count) { detail::check(vde_set_thread_count(count)); }

} // namespace abi1
} // namespace vde::collision

#endif
