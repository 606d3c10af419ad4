// Part of <vde/collision.hpp>: World, a set of posed shapes with a broad phase.
#ifndef VDE_CPP_WORLD_HPP
#define VDE_CPP_WORLD_HPP

#include "check.hpp"
#include "motion.hpp"
#include "overlap.hpp"
#include "rules.hpp"

#include <algorithm>
#include <memory>

namespace vde::collision {
inline namespace VDE_CPP_ABI {

using BodyPair = vde_body_pair;

/// A body's current state. See `vde_body_info`.
struct BodyInfo {
    Shape shape;
    Pose pose;
    PlainBox aabb;
    BodyOptions options;
};

enum class PairList : std::uint32_t {
    candidates = VDE_LIST_CANDIDATES,
    collisions = VDE_LIST_COLLISIONS,
    check = VDE_LIST_CHECK
};

/// See `vde_describe_options`.
struct DescribeOptions {
    /// Without any list, all findings.
    std::optional<std::vector<BodyPair>> pairs = {};
    std::function<bool(std::size_t done, std::size_t total)> progress = nullptr;
    std::uint32_t thread_count = 0;
};

struct PairChanges {
    std::vector<BodyPair> began, ended;
};

/// The closest points of a body, which is A, and a query's shape or point.
struct BodyClosest : Closest {
    Body body = VDE_NO_INDEX;
};

/// The closest points of a body of one set, which is A, and one of another.
struct PairClosest : Closest {
    Body a = VDE_NO_INDEX, b = VDE_NO_INDEX;
};

/// The impact of a moving shape on a body, which is A.
struct BodyImpact : Impact {
    Body body = VDE_NO_INDEX;
};

/// The result of `move_and_slide`: the final pose, and the impacts on the way.
struct Slide {
    Pose pose;
    std::vector<BodyImpact> impacts;
};

/// A set of posed shapes. Const members may run on many threads at once. Any other needs exclusive access.
class World {
public:
    World() : World(WorldOptions()) {}

    explicit World(const WorldOptions &options) {
        auto converted = detail::options<vde_world_options>();
        converted.broad_phase = std::uint32_t(options.broad_phase);
        converted.max_pairs = options.max_pairs;
        converted.thread_count = options.thread_count;
        if (options.parallel_for) {
            pool_ = std::make_shared<ParallelFor>(options.parallel_for);
            converted.parallel_for = detail::run_on_pool;
            converted.user = pool_.get();
        }
        vde_world *handle = nullptr;
        detail::check(vde_world_new(&converted, &handle));
        handle_.reset(handle);
    }

    vde_world *handle() const noexcept { return handle_.get(); }

    /// A copy for another thread, which shares the shapes and the answers so far. See `vde_world_copy`.
    [[nodiscard]] World copy() const {
        vde_world *made = nullptr;
        detail::check(vde_world_copy(handle(), &made));
        return World(made, pool_);
    }

    /// Takes over what a copy has found for the pairs that have not changed since. The next check uses it.
    void take_results(const World &copy) { detail::check(vde_world_take_results(handle(), copy.handle())); }

    Body add(const Shape &shape, const Pose &pose = {}) {
        Body added;
        detail::check(vde_world_add(handle(), shape.handle(), detail::c(pose), &added));
        return added;
    }

    /// Adds a body with its options. On an error no body is added, and no id is used up.
    Body add(const Shape &shape, const Pose &pose, const BodyOptions &options) {
        Body added;
        detail::check(vde_world_add_with_options(handle(), shape.handle(), detail::c(pose),
                                                 detail::address(detail::c(options)), &added));
        return added;
    }

    void remove(Body id) { detail::check(vde_world_remove(handle(), id)); }

    void set_pose(Body id, const Pose &pose) { detail::check(vde_world_set_poses(handle(), &id, detail::c(pose), 1)); }

    /// Sets the poses of many bodies. On an error, no body moves.
    void set_poses(const std::vector<Body> &bodies, const std::vector<Pose> &poses) {
        if (bodies.size() != poses.size()) detail::fail(VDE_ERR_INVALID, "poses: there must be one for each body");
        detail::check(vde_world_set_poses(handle(), bodies.data(), detail::as<vde_pose>(poses.data()), poses.size()));
    }

    void set_shape(Body id, const Shape &shape) { detail::check(vde_world_set_shape(handle(), id, shape.handle())); }

    void set_options(Body id, const BodyOptions &options) {
        detail::check(vde_world_set_body_options(handle(), id, detail::address(detail::c(options))));
    }

    void set_enabled(Body id, bool is_enabled) { detail::check(vde_world_set_enabled(handle(), id, is_enabled)); }

    [[nodiscard]] BodyInfo body(Body id) const {
        vde_body_info info;
        detail::check(vde_world_get_body(handle(), id, &info));
        vde_shape_retain(info.shape);
        const bool is_static = info.flags & VDE_BODY_STATIC, is_enabled = !(info.flags & VDE_BODY_DISABLED);
        return {Shape::adopt(info.shape),
                info.pose,
                {info.aabb.min, info.aabb.max},
                {info.groups, info.ignored_groups, info.user_value, is_static, is_enabled, Bounds(info.bounds)}};
    }

    // Rules. An empty one removes the rule. See `vde_rule` for their precedence.

    void set_class(Body id, std::uint32_t body_class) { detail::check(vde_world_set_class(handle(), id, body_class)); }

    void set_body_rule(Body a, Body b, const std::optional<ClashRule> &rule) {
        detail::check(vde_world_set_body_rule(handle(), a, b, rule ? detail::address(detail::c(*rule)) : nullptr));
    }

    /// One of the classes may be `VDE_NO_INDEX`, for any.
    void set_class_rule(std::uint32_t a, std::uint32_t b, const std::optional<ClashRule> &rule) {
        detail::check(vde_world_set_class_rule(handle(), a, b, rule ? detail::address(detail::c(*rule)) : nullptr));
    }

    // Sub-assemblies. A node's pose is in its parent.

    AssemblyNode add_node(AssemblyNode parent = VDE_NO_INDEX, const Pose &pose = {}) {
        AssemblyNode added;
        detail::check(vde_world_add_node(handle(), parent, detail::c(pose), &added));
        return added;
    }

    void remove_node(AssemblyNode node) { detail::check(vde_world_remove_node(handle(), node)); }

    /// Puts a body at a pose in a node. With no pose, it stays where it is in the world.
    void set_node(Body id, AssemblyNode node, const std::optional<Pose> &pose = std::nullopt) {
        detail::check(vde_world_set_node(handle(), id, node, pose ? detail::c(*pose) : nullptr));
    }

    void set_node_pose(AssemblyNode node, const Pose &pose) {
        detail::check(vde_world_set_node_pose(handle(), node, detail::c(pose)));
    }

    void set_node_parent(AssemblyNode node, AssemblyNode parent, const Pose &pose) {
        detail::check(vde_world_set_node_parent(handle(), node, parent, detail::c(pose)));
    }

    void set_node_options(AssemblyNode node, const AssemblyOptions &options) {
        const std::uint32_t flags =
            (options.is_enabled ? 0 : VDE_NODE_DISABLED) | (options.is_one_part ? VDE_NODE_ONE_PART : 0);
        detail::check(vde_world_set_node_flags(handle(), node, flags));
    }

    /// Lists only the pairs with a body within each node. See `vde_world_set_sides`.
    void set_sides(AssemblyNode a, AssemblyNode b) { detail::check(vde_world_set_sides(handle(), a, b)); }

    // The lists of pairs are sorted by (a, b). Each call recomputes only the pairs of bodies that have changed.

    void set_pair_filter(const PairFilter &filter) {
        detail::check(vde_world_set_pair_filter(handle(), detail::address(detail::c(filter))));
    }

    void set_pair_ignored(Body a, Body b, bool is_ignored = true) {
        detail::check(vde_world_set_pair_ignored(handle(), a, b, is_ignored));
    }

    /// The broad phase: the pairs of bodies whose bounding boxes intersect.
    [[nodiscard]] std::vector<BodyPair> candidates() { return pairs(vde_world_candidates); }

    /// The pairs of bodies that intersect, touching included.
    [[nodiscard]] std::vector<BodyPair> collisions() { return pairs(vde_world_collisions); }

    /// The interference check: the pairs of bodies that clash, touch or are within the clearance.
    [[nodiscard]] std::vector<Clash> check(const ClashOptions &options = {}) {
        std::vector<Clash> clashes;
        detail::check(run_check(options, clashes));
        return clashes;
    }

    /// `check` for a host that works in slices: empty, and no error, if a callback has stopped it.
    [[nodiscard]] std::optional<std::vector<Clash>> try_check(const ClashOptions &options) {
        std::vector<Clash> clashes;
        const vde_status status = run_check(options, clashes);
        if (status == VDE_ERR_CANCELLED) return detail::rethrow_pending(), std::nullopt;
        return detail::check(status), std::move(clashes);
    }

    /// The findings that a body would have at a pose.
    [[nodiscard]] std::vector<Clash> try_body(Body id, const Pose &pose, const ClashOptions &options = {}) const {
        return tried(vde_world_try_body, id, pose, options);
    }

    /// Those that a node would have with the rest, at a pose in its parent.
    [[nodiscard]] std::vector<Clash> try_node(AssemblyNode node, const Pose &pose,
                                              const ClashOptions &options = {}) const {
        return tried(vde_world_try_node, node, pose, options);
    }

    /// The nearest two bodies of two sets. Empty if the distance exceeds `max_distance`.
    [[nodiscard]] std::optional<PairClosest> nearest_pair(const BodySet &a, const BodySet &b,
                                                          double max_distance = unlimited) const {
        PairClosest found;
        BodyPair pair{};
        const auto status =
            vde_world_nearest_pair(handle(), detail::address(detail::c(a)), detail::address(detail::c(b)), max_distance,
                                   &pair, detail::as<vde_closest, Closest>(&found));
        found.a = pair.a, found.b = pair.b;
        return detail::found(status, found);
    }

    [[nodiscard]] bool any_pair_within(const BodySet &a, const BodySet &b, double max_distance) const {
        return detail::check(vde_world_any_pair_within(handle(), detail::address(detail::c(a)),
                                                       detail::address(detail::c(b)), max_distance));
    }

    /// The findings of the last check, each with the `VDE_DETAIL_*` that are wanted.
    [[nodiscard]] std::vector<ClashDetails> describe(std::uint32_t wanted, const DescribeOptions &options = {}) const {
        auto converted = detail::running<vde_describe_options>(options);
        if (options.pairs && options.pairs->empty()) return {};
        if (options.pairs) converted.pairs = options.pairs->data(), converted.pair_count = options.pairs->size();
        std::vector<ClashDetails> all;
        detail::visit_each<vde_details>(
            [&](vde_details_fn visit, void *user) {
                return vde_world_describe(handle(), wanted, &converted, visit, user);
            },
            [&](const vde_details &lent) { return all.push_back(detail::copied(lent)), true; });
        return all;
    }

    /// The pairs that entered and left a list in the last call that computed the list.
    [[nodiscard]] PairChanges changes(PairList list) {
        vde_pair_changes lent;
        detail::check(vde_world_changes(handle(), std::uint32_t(list), &lent));
        return {{lent.began, lent.began + lent.began_count}, {lent.ended, lent.ended + lent.ended_count}};
    }

    // Queries. In each result the body is A.

    [[nodiscard]] std::optional<RayHit> raycast(const PlainRay &ray, const RayRange &range = {},
                                                const QueryOptions &query = {}) const {
        RayHit hit;
        const auto status = vde_world_raycast(handle(), detail::c(ray), range.t_min, range.t_max,
                                              detail::address(detail::c(query)), detail::as<vde_ray_hit>(&hit));
        return detail::found(status, hit);
    }

    [[nodiscard]] bool raycast_any(const PlainRay &ray, const RayRange &range = {},
                                   const QueryOptions &query = {}) const {
        return detail::check(vde_world_raycast_any(handle(), detail::c(ray), range.t_min, range.t_max,
                                                   detail::address(detail::c(query))));
    }

    /// Casts many rays, and returns one entry for each. The rays may be the engine's.
    [[nodiscard]] std::vector<RayHit> raycast_batch(const std::vector<PlainRay> &rays, const RayRange &range = {},
                                                    const QueryOptions &query = {}) const {
        return raycast_batch<PlainRay>(rays, range, query);
    }
    template <class Ray>
    [[nodiscard]] std::vector<RayHit> raycast_batch(const std::vector<Ray> &rays, const RayRange &range = {},
                                                    const QueryOptions &query = {}) const {
        return batch<RayHit, vde_ray_hit>(vde_world_raycast_batch, detail::List<PlainRay>(rays), range, query);
    }

    /// The any-hit test of many rays: 1 for a ray that hits, and 0 for a miss. The rays may be the engine's.
    [[nodiscard]] std::vector<std::uint8_t> raycast_any_batch(const std::vector<PlainRay> &rays,
                                                              const RayRange &range = {},
                                                              const QueryOptions &query = {}) const {
        return raycast_any_batch<PlainRay>(rays, range, query);
    }
    template <class Ray>
    [[nodiscard]] std::vector<std::uint8_t> raycast_any_batch(const std::vector<Ray> &rays, const RayRange &range = {},
                                                              const QueryOptions &query = {}) const {
        return batch<std::uint8_t, std::uint8_t>(vde_world_raycast_any_batch, detail::List<PlainRay>(rays), range,
                                                 query);
    }

    /// The bodies that intersect a posed shape, in order.
    [[nodiscard]] std::vector<Body> intersect(const Shape &shape, const Pose &pose,
                                              const QueryOptions &query = {}) const {
        return bodies(vde_world_intersect, query, shape.handle(), detail::c(pose));
    }

    [[nodiscard]] std::vector<Body> intersect(const PlainBox &box, const QueryOptions &query = {}) const {
        return bodies(vde_world_intersect_aabb, query, detail::c(box));
    }

    /// The body nearest to a posed shape. Empty if the distance exceeds `max_distance`.
    [[nodiscard]] std::optional<BodyClosest> distance(const Shape &shape, const Pose &pose,
                                                      double max_distance = unlimited,
                                                      const QueryOptions &query = {}) const {
        return nearest(vde_world_distance, query, shape.handle(), detail::c(pose), max_distance);
    }

    // The same two, with each mesh taken as a solid.
    [[nodiscard]] std::vector<Body> intersect_solids(const Shape &shape, const Pose &pose,
                                                     const QueryOptions &query = {}) const {
        return bodies(vde_world_intersect_solids, query, shape.handle(), detail::c(pose));
    }
    [[nodiscard]] std::optional<BodyClosest> distance_solids(const Shape &shape, const Pose &pose,
                                                             double max_distance = unlimited,
                                                             const QueryOptions &query = {}) const {
        return nearest(vde_world_distance_solids, query, shape.handle(), detail::c(pose), max_distance);
    }

    /// The least signed distance of each point from any body. The points may be a host's own.
    template <class Point = PlainPoint>
    [[nodiscard]] std::vector<BodySignedDistance> signed_distances(const std::vector<Point> &points,
                                                                   const SignedDistanceOptions &options = {},
                                                                   const QueryOptions &query = {}) const {
        const detail::List<PlainPoint> list(points);
        std::vector<SignedDistance> found(list.size());
        std::vector<Body> nearest_bodies(list.size());
        detail::check(vde_world_signed_distance_batch(
            handle(), list.data<vde_vec3>(), list.size(), detail::address(detail::c(query)),
            detail::address(detail::c(options)), nearest_bodies.data(), detail::as<vde_signed_distance>(found.data())));
        std::vector<BodySignedDistance> named;
        named.reserve(found.size());
        for (std::size_t at = 0; at < found.size(); at++) named.push_back({found[at], nearest_bodies[at]});
        return named;
    }

    [[nodiscard]] std::optional<BodyClosest> closest_point(const PlainPoint &point, double max_distance = unlimited,
                                                           const QueryOptions &query = {}) const {
        return nearest(vde_world_closest_point, query, detail::c(point), max_distance);
    }

    // Motion queries, which leave the world unchanged. To move one of its bodies, have the query ignore that body.

    /// A shape cast: the earliest impact of a moving shape on any body.
    [[nodiscard]] std::optional<BodyImpact> cast(const Shape &shape, const Motion &motion,
                                                 const CastOptions &options = {},
                                                 const QueryOptions &query = {}) const {
        BodyImpact found;
        const auto status =
            vde_world_cast(handle(), shape.handle(), detail::c(motion), detail::address(detail::c(options)),
                           detail::address(detail::c(query)), &found.body, detail::as<vde_impact, Impact>(&found));
        return detail::found(status, found);
    }

    /// Casts probes that are given in the frame of `probe_pose`, and returns one entry for each.
    [[nodiscard]] std::vector<ProbeHit> probe(const std::vector<Probe> &probes, const Pose &probe_pose = {},
                                              const QueryOptions &query = {}) const {
        return detail::probed(probes, [&](const vde_probe *first, std::size_t count, vde_probe_hit *out) {
            return vde_world_probe(handle(), first, count, detail::c(probe_pose), detail::address(detail::c(query)),
                                   out);
        });
    }

    [[nodiscard]] Slide move_and_slide(const Shape &shape, const Pose &pose, const PlainVector &displacement,
                                       const CastOptions &options = {}, const QueryOptions &query = {}) const {
        Slide slide;
        const auto move = [&](vde_body_impact_fn visit, void *user) {
            return vde_world_move_and_slide(handle(), shape.handle(), detail::c(pose), detail::c(displacement),
                                            detail::address(detail::c(options)), detail::address(detail::c(query)),
                                            visit, user, detail::as<vde_pose>(&slide.pose));
        };
        detail::visit_each<vde_body_impact>(move, [&](const vde_body_impact &met) {
            const vde_impact &at = met.impact;
            slide.impacts.push_back(
                {{at.time, at.point_a, at.point_b, at.normal, at.triangle_a, at.triangle_b}, met.body});
            return true;
        });
        return slide;
    }

    /// Depenetration: a pose at which a convex shape is clear of all bodies. Empty if the shape is already clear.
    [[nodiscard]] std::optional<Pose> push_out(const Shape &shape, const Pose &pose, double margin = 0,
                                               const QueryOptions &query = {}) const {
        Pose pushed;
        const auto status = vde_world_push_out(handle(), shape.handle(), detail::c(pose), margin,
                                               detail::address(detail::c(query)), detail::as<vde_pose>(&pushed));
        return detail::found(status, pushed);
    }

    /// A short translation after which a shape overlaps no body's solid. Empty if it overlaps none now.
    [[nodiscard]] std::optional<PlainVector> escape(const Shape &shape, const Pose &pose,
                                                    const EscapeOptions &options = {},
                                                    const QueryOptions &query = {}) const {
        PlainVector move;
        const auto status =
            vde_world_escape(handle(), shape.handle(), detail::c(pose), detail::address(detail::c(options)),
                             detail::address(detail::c(query)), detail::as<vde_vec3>(&move));
        return detail::found(status, move);
    }

private:
    World(vde_world *handle, std::shared_ptr<ParallelFor> pool) : pool_(std::move(pool)), handle_(handle) {}

    vde_status run_check(const ClashOptions &options, std::vector<Clash> &clashes) {
        const vde_clash_fn visit = [](void *user, const vde_clash *items, std::size_t count) noexcept {
            const auto &found = static_cast<const ClashOptions *>(user)->found;
            return detail::shielded([&] {
                return std::int32_t(!std::all_of(items, items + count,
                                                 [&](const vde_clash &item) { return found(detail::copied(item)); }));
            });
        };
        const vde_clash *first = nullptr;
        std::size_t count = 0;
        const vde_status status =
            vde_world_check_and_visit(handle(), detail::address(detail::c(options)), options.found ? visit : nullptr,
                                      const_cast<ClashOptions *>(&options), &first, &count);
        // A callback that throws after the last pair does not keep the check from finishing.
        if (status >= 0) detail::rethrow_pending();
        clashes.resize(count);
        if (count) std::memcpy(detail::as<vde_clash>(clashes.data()), first, count * sizeof *first);
        return status;
    }

    template <class Call>
    std::vector<Clash> tried(Call call, std::uint32_t id, const Pose &pose, const ClashOptions &options) const {
        std::vector<Clash> clashes;
        detail::visit_each<vde_clash>(
            [&](vde_clash_fn visit, void *user) {
                return call(handle(), id, detail::c(pose), detail::address(detail::c(options)), visit, user);
            },
            [&](const vde_clash &item) { return clashes.push_back(detail::copied(item)), true; });
        return clashes;
    }

    template <class List> std::vector<BodyPair> pairs(List list) {
        const BodyPair *first = nullptr;
        std::size_t count = 0;
        detail::check(list(handle(), &first, &count));
        return std::vector<BodyPair>(first, first + count);
    }

    template <class T, class C, class Call>
    std::vector<T> batch(Call call, const detail::List<PlainRay> &rays, const RayRange &range,
                         const QueryOptions &query) const {
        std::vector<T> answers(rays.size());
        detail::check(call(handle(), rays.data<vde_ray>(), rays.size(), range.t_min, range.t_max,
                           detail::address(detail::c(query)), detail::as<C>(answers.data())));
        return answers;
    }

    template <class Call, class... Arguments>
    std::vector<Body> bodies(Call call, const QueryOptions &query, Arguments... arguments) const {
        return detail::gathered<Body>([&](vde_body_fn visit, void *user) {
            return call(handle(), arguments..., detail::address(detail::c(query)), visit, user);
        });
    }

    template <class Call, class... Arguments>
    std::optional<BodyClosest> nearest(Call call, const QueryOptions &query, Arguments... arguments) const {
        BodyClosest found;
        const auto status = call(handle(), arguments..., detail::address(detail::c(query)), &found.body,
                                 detail::as<vde_closest, Closest>(&found));
        return detail::found(status, found);
    }

    struct Free {
        void operator()(vde_world *world) const noexcept { vde_world_free(world); }
    };
    std::shared_ptr<ParallelFor> pool_;
    std::unique_ptr<vde_world, Free> handle_;
};

} // namespace VDE_CPP_ABI
} // namespace vde::collision

#endif
