// Colours a scan by its deviation from the model: blue where material is missing, and red where there is too much.
// With an argument, it writes the coloured points to that PLY file.
#include <vde/collision.hpp>

#include <algorithm>
#include <cstdio>
#include <fstream>

using namespace vde::collision;

int main(int argc, char **argv) {
    // Any mesh will do as well.
    const Shape model = Shape::compound({{Shape::box({50, 50, 5}), Pose::translation({0, 0, -5})},
                                         {Shape::cylinder(10, 10), Pose::translation({0, 0, 10})}});

    // The scan of its top: the plate is warped by up to 0.3, and one point is a reflection.
    std::vector<Point3D> scan{{0, 0, 90}};
    for (double x = -49.75; x < 50; x += 0.5)
        for (double y = -49.75; y < 50; y += 0.5)
            if (const double r = std::hypot(x, y); r < 9 || r > 11)
                scan.push_back({x, y, r < 9 ? 20 : 0.3 * x * y / 2500});

    SignedDistanceOptions options;
    options.max_distance = 2;
    const std::vector<SignedDistance> found = model.signed_distances({}, scan, options);

    double least = 0, most = 0;
    std::size_t outliers = 0;
    for (const SignedDistance &one : found) {
        if (std::isinf(one.distance))
            outliers++;
        else
            least = std::min(least, one.distance), most = std::max(most, one.distance);
    }
    std::printf("%zu points deviate by %+.3f to %+.3f, and %zu are outliers.\n", scan.size(), least, most, outliers);

    if (argc > 1) {
        std::ofstream file(argv[1]);
        file << "ply\nformat ascii 1.0\nelement vertex " << scan.size() - outliers << '\n';
        for (const char *axis : {"x", "y", "z"}) file << "property float " << axis << '\n';
        for (const char *colour : {"red", "green", "blue"}) file << "property uchar " << colour << '\n';
        file << "end_header\n";
        for (std::size_t at = 0; at < scan.size(); at++) {
            if (std::isinf(found[at].distance)) continue;
            const int heat = int(255 * found[at].distance / std::max(most, -least));
            file << scan[at].x << ' ' << scan[at].y << ' ' << scan[at].z << ' ' << 255 + std::min(heat, 0) << ' '
                 << 255 - std::abs(heat) << ' ' << 255 - std::max(heat, 0) << '\n';
        }
        if (!file.flush()) return std::fprintf(stderr, "%s could not be written\n", argv[1]), 2;
    }
    // Beneath the corners of the plate, its side is nearer than its top.
    return outliers == 1 && std::abs(most - 0.3 * 49.75 * 49.75 / 2500) < 1e-9 && least < -0.28 ? 0 : 1;
}
