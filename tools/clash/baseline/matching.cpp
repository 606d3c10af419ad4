// Parts whose paths are equal but for their numbers are a family. A family of one is matched by its name alone. In a
// larger one the numbers may have changed, so each step takes what the steps before it have left:
//
// 1. If the whole family has moved as one, or not at all, the numbers hold.
// 2. A part that is in the place of an old one is that one. Places are taken less the move of the whole assembly.
// 3. If the family has its old size, and step 2 has changed no number, the numbers hold.
// 4. A part that is near the place of an old one is that one, the nearest first.
// 5. The numbers hold.
//
// Adding a part or a file can put another name in front of every path. So last, parts that have only their own names in
// common are matched as in steps 2 and 4.
#include "matching.hpp"
#include "../base/text.hpp"

#include <algorithm>
#include <tuple>

using namespace vde::collision;

namespace {

struct Family {
    std::vector<std::uint32_t> old_parts, parts;

    bool is_unique() const { return old_parts.size() == 1 && parts.size() == 1; }
};

/// By a folded name.
using Families = std::map<std::u32string, Family>;

/// An old part and a new one that are near each other.
struct Neighbours {
    /// 0 if the new part is in the old one's place.
    double distance;
    bool is_renamed;
    std::uint32_t old_part, part;
    /// How many new parts are in the old one's place. A point of contact lies on two, so such a part is matched later.
    std::size_t rivals = 0;

    bool operator<(const Neighbours &other) const {
        return std::tie(distance, rivals, is_renamed, old_part, part) <
               std::tie(other.distance, other.rivals, other.is_renamed, other.old_part, other.part);
    }
};

Point3D middle_of(const AABB3D &box) { return (box.min + box.max) / 2; }

class Matcher {
public:
    Matcher(const std::vector<OldPart> &old_parts, const std::vector<const Part *> &parts, double tolerance)
        : old_(old_parts), parts_(parts), tolerance_(std::max(tolerance, least_tolerance)),
          matches_(old_parts.size(), VDE_NO_INDEX), is_taken_(parts.size()) {
        for (std::uint32_t i = 0; i < parts.size(); i++) by_name_[parts[i]->name] = i;
    }

    std::vector<std::uint32_t> run() {
        const Families by_path = families(without_numbers);
        find_drift(by_path);
        for (const auto &entry : by_path) match_family(entry.second);
        for (const auto &entry : families(own_name)) match_within(neighbours(entry.second), unlimited);
        return matches_;
    }

private:
    /// Room for the rounding of a file's coordinates, in millimetres.
    static constexpr double least_tolerance = 1e-3;
    /// How far from a true face the first release put its points, by default.
    static constexpr double old_deflection = 0.05;
    /// The most points of an old part that are tried.
    static constexpr std::size_t most_points = 16;

    /// Of the parts that are not matched yet.
    Families families(std::string (*key)(std::string_view)) const {
        Families all;
        for (std::uint32_t i = 0; i < old_.size(); i++)
            if (matches_[i] == VDE_NO_INDEX) all[folded(key(old_[i].name))].old_parts.push_back(i);
        for (std::uint32_t i = 0; i < parts_.size(); i++)
            if (!is_taken_[i]) all[folded(key(parts_[i]->name))].parts.push_back(i);
        return all;
    }

    bool link(std::uint32_t old_part, std::uint32_t part) {
        if (part == VDE_NO_INDEX || matches_[old_part] != VDE_NO_INDEX || is_taken_[part]) return false;
        matches_[old_part] = part;
        return is_taken_[part] = true;
    }

    std::uint32_t namesake(std::uint32_t old_part) const {
        const auto found = by_name_.find(old_[old_part].name);
        return found == by_name_.end() ? VDE_NO_INDEX : found->second;
    }

    /// How far a part is from the place of an old one that has moved by `shift`. Within the tolerance it is 0.
    double displacement(const OldPart &old, const Part &part, const Vector3D &shift) const {
        double most = 0;
        if (old.box) {
            most = std::max((old.box->min + shift - part.bounds.min).norm(),
                            (old.box->max + shift - part.bounds.max).norm());
        } else {
            for (std::size_t i = 0; i < old.points.size(); i += 1 + old.points.size() / most_points)
                if (const Point3D &point = old.points[i]; !part.shape().contains_point(part.pose, point))
                    most = std::max(most, part.shape().closest_point(part.pose, point)->distance - old_deflection);
        }
        return most <= tolerance_ + part.geometry->deflection ? 0 : most;
    }

    /// Asks the parts with unique names whether the whole assembly has moved, and by how much.
    void find_drift(const Families &all) {
        std::vector<Vector3D> moves;
        std::size_t moved = 0, in_place = 0;
        for (const auto &[path, family] : all) {
            if (!family.is_unique()) continue;
            const OldPart &old = old_[family.old_parts[0]];
            const Part &part = *parts_[family.parts[0]];
            if (old.box)
                moves.push_back(middle_of(part.bounds) - middle_of(*old.box));
            else if (!old.points.empty())
                (displacement(old, part, {}) > 0 ? moved : in_place)++;
        }
        has_unknown_drift_ = moved > in_place;
        if (moves.empty()) return;
        const auto median = moves.begin() + std::ptrdiff_t(moves.size() / 2);
        std::nth_element(moves.begin(), median, moves.end(),
                         [](const Vector3D &a, const Vector3D &b) { return a.norm() < b.norm(); });
        drift_ = *median;
    }

    bool has_moved_as_one(const Family &family) const {
        std::optional<Vector3D> shift;
        for (const std::uint32_t index : family.old_parts) {
            if (namesake(index) == VDE_NO_INDEX) return false;
            const OldPart &old = old_[index];
            const Part &part = *parts_[namesake(index)];
            if (!shift) shift = old.box ? middle_of(part.bounds) - middle_of(*old.box) : Vector3D();
            if (!has_unknown_drift_ && displacement(old, part, *shift) > 0) return false;
        }
        return true;
    }

    /// The pairs whose boxes meet once each has grown by an eighth of its diagonal, the nearest first.
    std::vector<Neighbours> neighbours(const Family &family, const Vector3D &shift) const {
        if (family.old_parts.empty() || family.parts.empty()) return {};
        constexpr std::uint64_t old_group = 1, new_group = 2;
        World world;
        std::vector<std::uint32_t> indices;
        // A point has no size to grow by, so the new part grows for both.
        const double growth = old_[family.old_parts[0]].box ? 0.25 : 0.5;
        const auto add = [&](std::uint32_t index, const AABB3D &box, std::uint64_t group) {
            const Vector3D half = (box.max - box.min) / 2;
            const double margin = growth * half.norm() + tolerance_ + old_deflection;
            world.add(Shape::box(half + Vector3D(margin, margin, margin)), Pose::translation(middle_of(box)), {group});
            indices.push_back(index);
        };
        for (const std::uint32_t index : family.old_parts) {
            if (const OldPart &old = old_[index]; old.box)
                add(index, {old.box->min + shift, old.box->max + shift}, old_group);
            else if (!old.points.empty())
                add(index, {old.points[0], old.points[0]}, old_group);
        }
        for (const std::uint32_t index : family.parts) add(index, parts_[index]->bounds, new_group);
        world.set_pair_filter({old_group, new_group});
        std::vector<Neighbours> all;
        for (const BodyPair &pair : world.candidates()) {
            const std::uint32_t old_part = indices[pair.a], part = indices[pair.b];
            all.push_back(
                {displacement(old_[old_part], *parts_[part], shift), namesake(old_part) != part, old_part, part});
        }
        std::map<std::uint32_t, std::size_t> in_place;
        for (const Neighbours &each : all) in_place[each.old_part] += each.distance == 0;
        for (Neighbours &each : all) each.rivals = in_place[each.old_part];
        std::sort(all.begin(), all.end());
        return all;
    }

    /// With the drift or without it, whichever leaves more of the family in place.
    std::vector<Neighbours> neighbours(const Family &family) const {
        const std::vector<Neighbours> still = neighbours(family, {});
        if (drift_.norm() <= tolerance_) return still;
        const std::vector<Neighbours> drifted = neighbours(family, drift_);
        const auto in_place = [](const std::vector<Neighbours> &all) {
            return std::count_if(all.begin(), all.end(), [](const Neighbours &each) { return each.distance == 0; });
        };
        return in_place(drifted) >= in_place(still) ? drifted : still;
    }

    /// Returns whether any part is matched to one of another name.
    bool match_within(const std::vector<Neighbours> &all, double distance) {
        bool has_renamed = false;
        for (const Neighbours &each : all)
            if (each.distance <= distance && link(each.old_part, each.part)) has_renamed |= each.is_renamed;
        return has_renamed;
    }

    void match_family(const Family &family) {
        const bool has_old_size = family.old_parts.size() == family.parts.size();
        if (family.is_unique()) {
            link(family.old_parts[0], family.parts[0]);
        } else if (!has_old_size || !has_moved_as_one(family)) {
            const std::vector<Neighbours> near = neighbours(family);
            if (match_within(near, 0) || !has_old_size) match_within(near, unlimited);
        }
        for (const std::uint32_t index : family.old_parts) link(index, namesake(index));
    }

    const std::vector<OldPart> &old_;
    const std::vector<const Part *> &parts_;
    const double tolerance_;
    std::unordered_map<std::string_view, std::uint32_t> by_name_;
    std::vector<std::uint32_t> matches_;
    std::vector<bool> is_taken_;
    /// The median move of the parts with unique names.
    Vector3D drift_;
    /// Whether most of those have moved, in a baseline that has no boxes to tell how far.
    bool has_unknown_drift_ = false;
};

} // namespace

std::vector<std::uint32_t> match_parts(const std::vector<OldPart> &old_parts, const std::vector<const Part *> &parts,
                                       double tolerance) {
    return Matcher(old_parts, parts, tolerance).run();
}
