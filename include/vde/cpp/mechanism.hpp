// Part of <vde/collision.hpp>: Mechanism, a tree of joints that carries a world's bodies.
#ifndef VDE_CPP_MECHANISM_HPP
#define VDE_CPP_MECHANISM_HPP

#include "world.hpp"

namespace vde::collision {
inline namespace VDE_CPP_ABI {

/// See `vde_path_options`.
struct PathOptions {
    /// Lets pairs that start in contact stay so.
    bool from_contact = false;
    double tolerance = 0;
    /// Returning false cancels the call, with an Error of status `VDE_ERR_CANCELLED`.
    std::function<bool(std::size_t done, std::size_t total)> progress = nullptr;
    std::uint32_t thread_count = 0;
};

/// Two bodies at one time of a path. See `vde_path_hit`.
struct PathHit {
    double time = 0, distance = 0;
    Body a = VDE_NO_INDEX, b = VDE_NO_INDEX;
    PlainPoint point_a, point_b;
    std::uint64_t reserved[2] = {};
};

/// It never changes, so any number of threads may query it, and copies share it. See `vde_mechanism`.
class Mechanism {
public:
    /// See `vde_joint`. A parent is the index of an earlier joint.
    struct Joint {
        std::uint32_t kind = VDE_JOINT_REVOLUTE, parent = VDE_NO_INDEX;
        Pose origin;
        PlainVector axis;
        double pitch = 0;
        std::uint64_t reserved[2] = {};

        static Joint revolute(const PlainVector &axis, const Pose &origin = {}, std::uint32_t parent = VDE_NO_INDEX) {
            return {VDE_JOINT_REVOLUTE, parent, origin, axis};
        }

        static Joint prismatic(const PlainVector &axis, const Pose &origin = {}, std::uint32_t parent = VDE_NO_INDEX) {
            return {VDE_JOINT_PRISMATIC, parent, origin, axis};
        }

        /// It advances by `pitch` in one radian.
        static Joint screw(const PlainVector &axis, double pitch, const Pose &origin = {},
                           std::uint32_t parent = VDE_NO_INDEX) {
            return {VDE_JOINT_REVOLUTE, parent, origin, axis, pitch};
        }

        /// Its value is a whole pose, which the host has solved for.
        static Joint posed(const Pose &origin = {}, std::uint32_t parent = VDE_NO_INDEX) {
            return {VDE_JOINT_FREE, parent, origin, {}};
        }
    };

    /// See `vde_link`.
    struct Link {
        Body body = VDE_NO_INDEX;
        std::uint32_t joint = 0;
        Pose offset = {};
    };

    using Meeting = vde_meeting;

    /// The joints' values in their order, for one state after another. A joint that is `posed` takes a Pose.
    class States {
    public:
        States() = default;
        States(std::initializer_list<double> values) : values_(values) {}
        States(std::vector<double> values) : values_(std::move(values)) {}
        States(const std::vector<Pose> &poses) {
            for (const Pose &pose : poses) add(pose);
        }

        States &add(double value) { return values_.push_back(value), *this; }
        States &add(const Pose &pose) {
            for (const auto &row : pose.m) values_.insert(values_.end(), row, row + 4);
            return *this;
        }

        const std::vector<double> &values() const noexcept { return values_; }

    private:
        std::vector<double> values_;
    };

    Mechanism(const World &world, const std::vector<Joint> &joints, const std::vector<Link> &links) {
        vde_mechanism *made = nullptr;
        detail::check(vde_mechanism_new(world.handle(), detail::as<vde_joint>(joints.data()), joints.size(),
                                        detail::as<vde_link>(links.data()), links.size(), nullptr, &made));
        handle_.reset(made, vde_mechanism_free);
        for (const Joint &joint : joints) width_ += joint.kind == VDE_JOINT_FREE ? 12 : 1;
    }

    /// A mechanism whose state is the pose of each of these bodies.
    static Mechanism sampled(const World &world, const std::vector<Body> &bodies) {
        std::vector<Link> links;
        for (const Body body : bodies) links.push_back({body, std::uint32_t(links.size())});
        return {world, std::vector<Joint>(bodies.size(), Joint::posed()), links};
    }

    const vde_mechanism *handle() const noexcept { return handle_.get(); }

    [[nodiscard]] Pose pose(const States &state, Body body) const {
        if (state.values().size() != width_) detail::fail(VDE_ERR_INVALID, "state: must have one value for each joint");
        vde_pose found;
        detail::check(vde_mechanism_pose(handle(), state.values().data(), body, &found));
        return found;
    }

    /// For each state, 1 if some pair is within the margin, and otherwise 0.
    [[nodiscard]] std::vector<std::uint8_t> within(const States &states, double margin,
                                                   const PathOptions &options = {}) const {
        std::vector<std::uint8_t> answers(count(states));
        detail::check(ask(vde_mechanism_within, states, margin, options, answers.data()));
        return answers;
    }

    /// The first time at which some pair comes within the margin.
    [[nodiscard]] std::optional<PathHit> cast(const States &path, double margin,
                                              const PathOptions &options = {}) const {
        PathHit hit;
        const auto status = ask(vde_mechanism_cast, path, margin, options, detail::as<vde_path_hit>(&hit));
        return detail::found(status, hit);
    }

    /// The least distance over the whole path, to within `accuracy`. Empty if there are no pairs.
    [[nodiscard]] std::optional<PathHit> clearance(const States &path, double accuracy,
                                                   const PathOptions &options = {}) const {
        PathHit hit;
        const auto status = ask(vde_mechanism_clearance, path, accuracy, options, detail::as<vde_path_hit>(&hit));
        return detail::found(status, hit);
    }

    /// Every interval of time in which a pair is within the margin.
    [[nodiscard]] std::vector<Meeting> meetings(const States &path, double margin,
                                                const PathOptions &options = {}) const {
        return detail::gathered<Meeting>([&](vde_meeting_fn visit, void *user) {
            return ask(vde_mechanism_meetings, path, margin, options, visit, user);
        });
    }

private:
    std::size_t count(const States &states) const {
        const std::size_t size = states.values().size();
        if (width_ ? size % width_ : size)
            detail::fail(VDE_ERR_INVALID, "states: each must have a value for each joint");
        return width_ ? size / width_ : 0;
    }

    template <class Query, class... Outputs>
    vde_status ask(Query query, const States &states, double length, const PathOptions &options,
                   Outputs... outputs) const {
        auto converted = detail::running<vde_path_options>(options);
        converted.flags = options.from_contact ? VDE_PATH_FROM_CONTACT : 0;
        converted.tolerance = options.tolerance;
        return query(handle(), states.values().data(), count(states), length, &converted, outputs...);
    }

    std::shared_ptr<vde_mechanism> handle_;
    std::size_t width_ = 0;
};

} // namespace VDE_CPP_ABI
} // namespace vde::collision

#endif
