// Verifies a five-axis toolpath. The cutter may touch the part but not gouge it, and no piece of the tool may come near
// a clamp.
#include <vde/collision.hpp>

#include <cstdio>

using namespace vde::collision;

int main() {
    // The tool's origin is its tip, so a move turns it about that point, as the machine does.
    const char *pieces[] = {"cutter", "shank", "holder"};
    const Shape cutter = Shape::revolved({{4, 0}, {6, 2, 2}, {6, 30}}); // a bull nose with a corner radius of 2
    const Shape tool = Shape::compound({{cutter, {}},
                                        {Shape::cylinder(5, 15), Pose::translation({0, 0, 45})},
                                        {Shape::frustum(12, 20, 25), Pose::translation({0, 0, 85})}});
    const char *names[] = {"part", "clamp"};
    World machine;
    const Body part = machine.add(Shape::box({100, 60, 20}), Pose::translation({0, 0, -20}));
    const Body clamp = machine.add(Shape::box({10, 60, 40}), Pose::translation({90, 0, 40}));

    const auto at = [](double x, double z, double lean) {
        return Pose::rotation({0, 1, 0}, lean).translated({x, 0, z});
    };
    const std::vector<Pose> path{at(-60, 10, 0), at(-60, 0, 0), at(0, 0, 0),   at(10, -0.2, 0),
                                 at(20, 5, 0),   at(40, 5, 0),  at(40, 5, 0.5)};

    CastOptions gouging, near;
    gouging.from_contact = gouging.solids = near.solids = true;
    gouging.tolerance = 0.01;
    near.margin = 2;
    QueryOptions only_part, only_clamps;
    only_part.ignored = {clamp};
    only_clamps.ignored = {part};

    std::string faults;
    for (std::size_t move = 1; move < path.size(); move++) {
        const Motion motion{path[move - 1], path[move]};
        for (const auto &hit :
             {machine.cast(tool, motion, gouging, only_part), machine.cast(tool, motion, near, only_clamps)}) {
            if (!hit) continue;
            const char *piece = pieces[locate_child(tool, hit->triangle_b).child];
            std::printf("Move %zu, at %.1f%%: the %s meets the %s.\n", move, 100 * hit->time, piece, names[hit->body]);
            faults += std::to_string(move) + piece;
        }
    }
    return faults == "3cutter6holder" ? 0 : 1;
}
