#include "prototype.hpp"

#include <algorithm>

using namespace vde::collision;

namespace {

/// Six times the volume, which is negative if the triangles face inwards.
double signed_volume(const Mesh &mesh) {
    double volume = 0;
    for (const Triangle &t : mesh.triangles) volume += mesh.area_vector(t).dot(mesh.vertices[t[0]] - mesh.vertices[0]);
    return volume;
}

/// Judges by a sample of the inner shell's vertices.
bool encloses(Prototype &outer, Prototype &inner, Stopwatch &library) {
    const std::vector<Point3D> &vertices = inner.surface().mesh.vertices;
    const Shape &shape = outer.shape();
    for (std::size_t i = 0; i < vertices.size(); i += 1 + vertices.size() / 64)
        if (!library.time([&] { return shape.contains_point({}, vertices[i]); })) return false;
    return true;
}

/// Joins each cavity to the shell around it. A shell is a cavity if the innermost shell around it is material, and
/// faces the other way.
DisjointSets attach_cavities(const std::vector<std::shared_ptr<Prototype>> &shells, Stopwatch &library) {
    DisjointSets lumps(shells.size());
    std::vector<double> volumes;
    for (const auto &shell : shells) volumes.push_back(shell->is_solid() ? signed_volume(shell->surface().mesh) : 0);
    const auto [least, most] = std::minmax_element(volumes.begin(), volumes.end());
    if (*least >= 0 || *most <= 0) return lumps;

    // From the largest to the smallest. Of a shell that is stored once for each side, the inner side comes second.
    const auto size = [&](std::uint32_t i) { return std::abs(volumes[i]) * (volumes[i] < 0 ? 1 - 1e-9 : 1); };
    std::vector<std::uint32_t> order(shells.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return size(a) > size(b); });
    World world;
    for (const std::uint32_t i : order) {
        const Shape &shape = shells[i]->shape();
        library.time([&] { world.add(shape); });
    }
    std::vector<std::uint32_t> containers(shells.size(), VDE_NO_INDEX);
    for (const BodyPair &pair : library.time([&] { return world.candidates(); })) {
        const std::uint32_t outer = order[pair.a], inner = order[pair.b];
        if (volumes[inner] != 0 && encloses(*shells[outer], *shells[inner], library)) containers[inner] = outer;
    }
    std::vector<bool> is_cavity(shells.size());
    for (const std::uint32_t i : order) {
        const std::uint32_t outer = containers[i];
        is_cavity[i] = outer != VDE_NO_INDEX && !is_cavity[outer] && (volumes[outer] < 0) != (volumes[i] < 0);
        if (is_cavity[i]) lumps.unite(outer, i);
    }
    return lumps;
}

} // namespace

Prototype::Prototype(Surface surface, Stopwatch &library) : surface_(std::move(surface)), library_(library) {
    for (const Point3D &p : surface_.mesh.vertices)
        if (!(std::abs(p.x) <= max_coordinate && std::abs(p.y) <= max_coordinate && std::abs(p.z) <= max_coordinate))
            throw std::runtime_error("has a coordinate that is not a number, or is past the limit of 1e30 mm");
}

const Shape &Prototype::shape() {
    if (!shape_) library_.time([&] { make_shape(); });
    return shape_;
}

void Prototype::make_shape() {
    MeshOptions options;
    options.deflection = surface_.deflection;
    const Brep &brep = surface_.brep;
    const auto note = [&](std::uint32_t face, std::uint32_t, const std::string &cause) {
        const auto found = std::find(brep.triangle_faces.begin(), brep.triangle_faces.end(), face);
        if (face != VDE_NO_INDEX && found != brep.triangle_faces.end())
            refused_faces_.emplace_back(surface_.face_numbers[std::size_t(found - brep.triangle_faces.begin())], cause);
    };
    for (const auto &[face, cause] : surface_.unconverted_faces) note(face, VDE_NO_INDEX, cause);
    const Mesh &mesh = surface_.mesh;
    shape_ = brep.faces.empty() ? Shape::mesh(mesh.vertices, mesh.triangles, options)
                                : brep.mesh(mesh.vertices, mesh.triangles, options, note);
}

std::shared_ptr<const Geometry> Prototype::geometry() {
    if (!geometry_)
        geometry_ = std::make_shared<Geometry>(
            Geometry{shape(), surface_.deflection, is_solid(), surface_.face_numbers, refused_faces_});
    return geometry_;
}

const Shells &Prototype::shells() {
    if (shells_) return *shells_;
    static const Mesh nothing;
    shells_.emplace(surface_.topology == Surface::Topology::single_shell_solid ? nothing : surface_.mesh);
    if (surface_.topology == Surface::Topology::solid) shells_->boundary.clear();
    return *shells_;
}

bool Prototype::is_solid() {
    using Topology = Surface::Topology;
    if (surface_.topology == Topology::solid || surface_.topology == Topology::single_shell_solid) return true;
    const auto is_closed = [](const Shell &shell) { return shell.is_closed; };
    if (!is_solid_)
        is_solid_ = std::any_of(shells().shells.begin(), shells().shells.end(), is_closed) ||
                    (surface_.topology == Topology::unknown && has_inside());
    return *is_solid_;
}

bool Prototype::has_inside() {
    const Mesh &mesh = surface_.mesh;
    double area = 0;
    Vector3D sum;
    for (const Triangle &t : mesh.triangles) {
        area += mesh.area_vector(t).norm();
        sum += mesh.area_vector(t);
    }
    // The area vectors of a closed surface cancel. Those of a flat one add up.
    if (!(sum.norm() < 0.5 * area)) return false;

    // The samples are evenly spaced in area, and each lies just off a triangle's centroid, to one side and the other.
    constexpr int samples = 24;
    const Shape &solid = shape();
    int inside = 0, taken = 0;
    double passed = 0;
    for (const Triangle &t : mesh.triangles) {
        const Vector3D normal = mesh.area_vector(t);
        const int due = int((passed += normal.norm()) / area * samples + 0.5);
        if (due == taken) continue;
        const Point3D centroid = (mesh.vertices[t[0]] + mesh.vertices[t[1]] + mesh.vertices[t[2]]) / 3;
        const Vector3D step = normal.normalized() * (1e-5 * std::sqrt(area));
        if (library_.time(
                [&] { return solid.contains_point({}, centroid - step) || solid.contains_point({}, centroid + step); }))
            inside += due - taken;
        taken = due;
    }
    return 2 * inside > samples;
}

std::shared_ptr<Prototype> Prototype::subset(std::vector<std::uint32_t> triangles) const {
    std::sort(triangles.begin(), triangles.end());
    return std::make_shared<Prototype>(surface_.subset(triangles), library_);
}

const std::vector<std::shared_ptr<Prototype>> &Prototype::lumps() {
    if (lumps_) return *lumps_;
    lumps_.emplace();
    const std::vector<Shell> &all = shells().shells;
    if (all.size() < 2) return *lumps_;
    limits::parts.enforce(double(all.size()));
    std::vector<std::shared_ptr<Prototype>> pieces;
    for (const Shell &shell : all) pieces.push_back(subset(shell.triangles));
    const auto union_of = [&](const std::vector<std::uint32_t> &members) {
        std::vector<std::uint32_t> triangles;
        for (const std::uint32_t i : members)
            triangles.insert(triangles.end(), all[i].triangles.begin(), all[i].triangles.end());
        return members.size() == 1 ? pieces[members[0]] : subset(std::move(triangles));
    };
    DisjointSets sets = attach_cavities(pieces, library_);

    // Sheets that enclose something between them are the faces of one solid, with cracks all round.
    std::vector<std::uint32_t> sheets;
    for (std::uint32_t i = 0; i < pieces.size(); i++)
        if (!pieces[i]->is_solid()) sheets.push_back(i);
    if (sheets.size() > 1 && union_of(sheets)->is_solid())
        for (const std::uint32_t sheet : sheets) sets.unite(sheets[0], sheet);

    if (const auto members = sets.sets(); members.size() > 1)
        for (const auto &lump : members) lumps_->push_back(union_of(lump));
    return *lumps_;
}
