// A mechanism beside a host that does the same with a world's own calls: an arm of four links among handwheels.
#include "parts.hpp"
#include "timing.hpp"

#include <random>

using namespace bench;

namespace {

constexpr int links = 4;
constexpr double margin = 1, accuracy = 0.1, link_length = 150;

struct Cell {
    World world;
    std::vector<Body> arm;
    std::optional<Mechanism> mechanism;

    Cell() {
        const Part tube = bush(12, 20, 50, 48, 16);
        Part ring = handwheel(96, 48);
        for (Point3D &vertex : ring.vertices) vertex *= 50;
        const Shape link = Shape::mesh(tube.vertices, tube.triangles),
                    wheel = Shape::mesh(ring.vertices, ring.triangles);
        for (int at = 0; at < 20; at++)
            world.add(wheel, Pose::translation({380 * std::cos(at), 380 * std::sin(at), 25.0 * at}));
        std::vector<Mechanism::Joint> joints;
        std::vector<Mechanism::Link> carried;
        for (std::uint32_t at = 0; at < links; at++) {
            joints.push_back(Mechanism::Joint::revolute(at ? Vector3D(at % 2, 1 - at % 2, 0) : Vector3D(0, 0, 1),
                                                        Pose::translation({0, 0, at ? link_length : 0}),
                                                        at ? at - 1 : VDE_NO_INDEX));
            arm.push_back(world.add(link));
            if (at > 0) world.set_pair_ignored(arm[at - 1], arm[at]);
            carried.push_back({arm.back(), at, Pose::translation({0, 0, link_length / 2})});
        }
        mechanism.emplace(world, joints, carried);
    }

    /// What a host would do: pose the links, and ask for each one's nearest body.
    double host_distance(const std::vector<double> &state, double limit) {
        for (const Body body : arm) world.set_pose(body, mechanism->pose(state, body));
        const auto nearest = world.nearest_pair({arm}, {}, limit);
        return nearest ? nearest->distance : unlimited;
    }

    /// The least distance along a move, by steps in which no point moves farther than it may. It stops at `enough`.
    double host_sweep(const std::vector<double> &from, const std::vector<double> &to, double enough) {
        double speed = 0, least = unlimited;
        for (int at = 0; at < links; at++) speed += std::abs(to[at] - from[at]) * (links - at) * link_length;
        for (double time = 0; time < 1 && least > enough + accuracy;) {
            std::vector<double> state;
            for (int at = 0; at < links; at++) state.push_back(from[at] + (to[at] - from[at]) * time);
            const double distance = host_distance(state, unlimited);
            least = std::min(least, distance);
            time += (distance - (enough > 0 ? enough : least - accuracy)) / speed;
        }
        return least;
    }
};

} // namespace

int main() {
    set_thread_count(1);
    Cell cell;
    std::mt19937 random(1);
    std::vector<std::vector<double>> states(2000);
    std::vector<double> all;
    for (auto &state : states) {
        for (int at = 0; at < links; at++)
            state.push_back((random() / 4294967296.0 - 0.5) * (at == 0 ? 6 : at == 1 ? 3 : 1.6));
        all.insert(all.end(), state.begin(), state.end());
    }
    const auto move = [&](int at) { return std::vector<double>(&all[links * at], &all[links * (at + 2)]); };
    const auto each_move = [](int count, auto work) {
        return [=] {
            for (int at = 0; at < count; at++) work(at);
        };
    };
    const std::vector<double> times =
        race(3, {[&] { (void)cell.mechanism->within(all, margin); },
                 each_move(2000, [&](int at) { cell.host_distance(states[at], margin); }),
                 each_move(40, [&](int at) { (void)cell.mechanism->cast(move(at), margin); }),
                 each_move(40, [&](int at) { cell.host_sweep(states[at], states[at + 1], margin); }),
                 each_move(4, [&](int at) { (void)cell.mechanism->clearance(move(at), accuracy); }),
                 each_move(4, [&](int at) { cell.host_sweep(states[at], states[at + 1], 0); })});
    int hits = 0, late = 0;
    for (int at = 0; at < 40; at++) {
        const auto hit = cell.mechanism->cast(move(at), margin);
        hits += hit.has_value();
        late += !hit && cell.host_sweep(states[at], states[at + 1], margin) <= margin;
    }
    std::printf("%d of 40 moves hit, and the host finds %d more\n", hits, late);
    const char *names[] = {"within", "cast", "clearance"};
    for (int at = 0; at < 3; at++)
        print_at_least((std::string(names[at]) + ": the host's time over ours").c_str(),
                       times[2 * at + 1] / times[2 * at], 1);
}
