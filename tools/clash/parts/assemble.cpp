// The steps: unfold the instances, tessellate, join open patches, leave out, split into shells, and check the units.
#include "assemble.hpp"
#include "instances.hpp"
#include "patches.hpp"

#include <algorithm>

using namespace vde::collision;

namespace {

struct Candidate {
    std::string name;
    Instance instance;
    const Model *model;
    std::vector<std::uint32_t> separators;
};

using Names = std::vector<std::string>;

/// The leaves that have triangles. Each of the others is named in a warning.
std::vector<Candidate> collect(const std::vector<UnfoldedModel> &files, Diagnostics &diagnostics) {
    std::vector<Candidate> candidates;
    for (const UnfoldedModel &file : files) {
        const std::string &name = file.model.file;
        Names hidden, vanished;
        for (const Occurrence *leaf : file.leaves) {
            const auto &prototype = leaf->instance.prototype;
            if (prototype) candidates.push_back({leaf->path, leaf->instance, &file.model, leaf->separators});
            if (leaf->is_hidden)
                hidden.push_back(leaf->path);
            else if (!leaf->loss.empty())
                diagnostics.omit({name, leaf->path, leaf->loss});
            else if (!prototype)
                vanished.push_back(leaf->path);
        }
        diagnostics.leave_out(name + ": hidden parts are left out, unless you give --keep-hidden", hidden);
        diagnostics.leave_out(name + ": parts with no area, as from a scale of zero, are left out", vanished);
    }
    return candidates;
}

void drop_sheets(std::vector<Candidate> &candidates, Names &dropped) {
    std::vector<Candidate> solids;
    for (Candidate &candidate : candidates) {
        if (candidate.instance.prototype->is_solid())
            solids.push_back(std::move(candidate));
        else
            dropped.push_back(candidate.name);
    }
    candidates = std::move(solids);
}

/// Makes each lump a part. Returns the names of the parts that had several.
Names split(std::vector<Candidate> &candidates) {
    std::vector<Candidate> all;
    Names divided;
    for (Candidate &candidate : candidates) {
        const auto &lumps = candidate.instance.prototype->lumps();
        limits::parts.enforce(double(all.size() + lumps.size()));
        std::vector<std::uint32_t> separators = candidate.separators;
        separators.push_back(std::uint32_t(candidate.name.size()));
        for (std::size_t i = 0; i < lumps.size(); i++)
            all.push_back({candidate.name + "/body[" + std::to_string(i + 1) + ']',
                           {lumps[i], candidate.instance.pose},
                           candidate.model,
                           separators});
        if (lumps.empty())
            all.push_back(std::move(candidate));
        else
            divided.push_back(candidate.name);
    }
    candidates = std::move(all);
    std::vector<std::string *> names;
    for (Candidate &candidate : candidates) names.push_back(&candidate.name);
    make_unique(names);
    return divided;
}

bool has_overlapping_shells(Prototype &prototype, bool drops_sheets, double tolerance, Stopwatch &library) {
    std::vector<Shape> shapes;
    for (const auto &lump : prototype.lumps())
        if (!drops_sheets || lump->is_solid()) shapes.push_back(lump->shape());
    if (shapes.size() < 2) return false;
    const std::vector<Clash> found = library.time([&] {
        World world;
        for (const Shape &shape : shapes) world.add(shape);
        return world.check({tolerance, 0, /* kinds_only */ true});
    });
    return std::any_of(found.begin(), found.end(), [](const Clash &each) { return each.kind == ClashKind::clash; });
}

void warn_of_overlapping_shells(const std::vector<Candidate> &candidates, bool drops_sheets, double tolerance,
                                Diagnostics &diagnostics) {
    std::map<const Prototype *, bool> verdicts;
    Names names;
    for (const Candidate &candidate : candidates) {
        Prototype &prototype = *candidate.instance.prototype;
        const auto [verdict, is_new] = verdicts.try_emplace(&prototype);
        if (is_new) verdict->second = has_overlapping_shells(prototype, drops_sheets, tolerance, diagnostics.checking);
        if (verdict->second) names.push_back(candidate.name);
    }
    diagnostics.warn("these parts have shells that overlap each other, which --split would check", names);
}

double longest_side(const AABB3D &box) {
    const Vector3D size = box.max - box.min;
    return std::max({size.x, size.y, size.z});
}

/// A file in metres that is taken for millimetres is so small that every overlap passes for a contact.
void question_units(const std::vector<Candidate> &candidates, const std::vector<Part> &parts, double tolerance,
                    Diagnostics &diagnostics) {
    // The models are in one array, so this is in their order.
    std::map<const Model *, AABB3D> boxes;
    for (std::size_t i = 0; i < parts.size(); i++) {
        const AABB3D &box = parts[i].bounds;
        AABB3D &of_file = boxes.try_emplace(candidates[i].model, box).first->second;
        of_file = around(of_file, box);
    }
    if (boxes.empty()) return;
    AABB3D all = boxes.begin()->second;
    for (const auto &entry : boxes) all = around(all, entry.second);
    const bool is_assembly_tiny = longest_side(all) < std::min(50 * tolerance, 5.0);
    for (const auto &[model, box] : boxes)
        if (model->is_unit_assumed && (is_assembly_tiny || longest_side(box) < 3 * tolerance))
            diagnostics.omit({model->file, "",
                              printed("states no unit, and in millimetres it is only %.3g across, hardly more than the "
                                      "tolerance; give --unit, such as --unit m or --unit mm",
                                      longest_side(box))});
}

} // namespace

std::vector<Part> assemble(const std::vector<Model> &models, const PartOptions &options, double tolerance,
                           Diagnostics &diagnostics) {
    std::vector<UnfoldedModel> files(models.begin(), models.end());
    name_leaves(files);
    for (UnfoldedModel &file : files)
        for (Occurrence *leaf : file.leaves) leaf->is_hidden &= !options.keeps_hidden;
    instantiate(files, options.thread_count, diagnostics);

    bool has_joined = false;
    for (UnfoldedModel &file : files) {
        for (const Names &pieces : join_patches(file, diagnostics.checking))
            diagnostics.warn(file.model.file + ": these open pieces close each other, and are one part", pieces);
        has_joined |= std::any_of(file.leaves.begin(), file.leaves.end(), [](Occurrence *leaf) { return !leaf->node; });
    }
    if (has_joined) name_leaves(files);
    std::vector<Candidate> candidates = collect(files, diagnostics);
    files.clear();

    Names sheets;
    if (options.drops_sheets) drop_sheets(candidates, sheets);
    if (options.splits) {
        diagnostics.warn("these parts are split into their shells", split(candidates));
    } else if (candidates.size() == 1) {
        diagnostics.warn("there is only one part, so its shells are checked against each other", split(candidates));
    } else {
        warn_of_overlapping_shells(candidates, options.drops_sheets, tolerance, diagnostics);
    }
    if (options.drops_sheets) drop_sheets(candidates, sheets);
    diagnostics.leave_out("sheets are left out", sheets);

    std::vector<Part> parts;
    for (const Candidate &each : candidates) {
        Part part = {
            each.name, each.instance.prototype->geometry(), each.instance.pose, valid_utf8(each.model->file), {}};
        part.bounds = diagnostics.checking.time([&] { return part.shape().aabb(part.pose).value(); });
        part.separators = each.separators;
        parts.push_back(std::move(part));
    }
    question_units(candidates, parts, tolerance, diagnostics);
    return parts;
}
