#include "instances.hpp"
#include "../base/signals.hpp"
#include "../base/terminal.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

namespace {

/// A placement, as a stretch of the body and then a rotation or a mirror.
struct Factors {
    Placement stretch, rigid;
};

/// The QR decomposition, with R rounded so that instances whose matrices differ only by rounding share it. What is left
/// over goes into Q, and stays within the 1e-5 that a pose allows. Empty for a placement that leaves no area.
std::optional<Factors> factorise(const Placement &placement) {
    const auto &[x, y, z] = placement.axes;
    if (x.cross(y) == Vector3D() && y.cross(z) == Vector3D() && z.cross(x) == Vector3D()) return std::nullopt;
    constexpr double steps = 1 << 19;
    const auto rounded = [&](double value) { return std::round(value * steps) / steps + 0.0; };

    Factors factors{{}, {{}, placement.shift}};
    std::array<Vector3D, 3> &q = factors.rigid.axes;
    bool is_rigid = true;
    for (int column = 0; column < 3; column++) {
        Vector3D rest = placement.axes[column];
        for (int row = 0; row < column; row++) rest -= q[row] * (rest.dot(q[row]) / q[row].dot(q[row]));
        double r[3] = {};
        r[column] = std::exp2(rounded(std::log2(rest.norm())));
        q[column] = placement.axes[column] / r[column];
        for (int row = 0; row < column; row++) {
            const double shear = rounded(q[column].dot(q[row]) / q[row].dot(q[row]));
            r[row] = shear * r[column];
            q[column] -= q[row] * shear;
        }
        factors.stretch.axes[column] = {r[0], r[1], r[2]};
        for (int row = 0; row <= column; row++) is_rigid &= std::abs(q[column].dot(q[row]) - (row == column)) < 5e-6;
    }
    // A placement that flattens the body has no such factors, so all of it goes into the triangles.
    return is_rigid ? factors : Factors{{placement.axes}, {Placement().axes, placement.shift}};
}

/// A body at one size, and the leaves that use it.
struct Job {
    const Model &model;
    const ModelBody &body;
    Placement stretch;
    std::vector<Occurrence *> leaves;
    std::shared_ptr<Prototype> made = nullptr;

    std::string subject() const { return model.file + ": " + leaves[0]->path; }
};

void plan(UnfoldedModel &file, std::vector<Job> &jobs) {
    const Model &model = file.model;
    std::map<std::pair<const ModelBody *, std::array<double, 9>>, std::size_t> indices;
    for (Occurrence *leaf : file.leaves) {
        if (!leaf->node->body || leaf->is_hidden) continue;
        const auto &[axes, shift] = leaf->placement;
        if (!(axes[0].norm() + axes[1].norm() + axes[2].norm() + shift.norm() <= max_coordinate))
            throw std::runtime_error(model.file + ": " + leaf->path +
                                     ": has a placement that is not a number, or is past the limit of 1e30");
        // The unit stays out of the rounding, so that a rigid placement gives its own rotation as the pose.
        const auto factors = factorise({{axes[0] / model.unit, axes[1] / model.unit, axes[2] / model.unit}, shift});
        if (!factors) continue;
        const Placement stretch = Placement::scaling(model.unit) * factors->stretch;
        const auto &[x, y, z] = stretch.axes;
        const auto [entry, is_new] =
            indices.try_emplace({leaf->node->body.get(), {x.x, x.y, x.z, y.x, y.y, y.z, z.x, z.y, z.z}}, jobs.size());
        if (is_new) jobs.push_back({model, *leaf->node->body, stretch, {}});
        jobs[entry->second].leaves.push_back(leaf);
        leaf->instance.pose = factors->rigid.rows();
    }
}

/// Runs `work` so that any error or crash names the job's file and part.
template <class Work> void on_behalf_of(const Job &job, Work work) {
    const CrashContext context(job.subject(), "tessellating it");
    try {
        work();
    } catch (const std::bad_alloc &) {
        throw std::runtime_error(job.subject() + ": out of memory");
    } catch (const std::exception &error) {
        throw std::runtime_error(job.subject() + ": " + error.what());
    }
}

/// Makes the bodies that suit it side by side, with their shapes. Any that fails is left for `run` to do alone, so that
/// an error is that of the first such body, and no body lacks the memory that another has taken.
void run_on_threads(std::vector<Job> &jobs, unsigned thread_count, Stopwatch &library) {
    std::atomic<std::size_t> next = 0;
    const auto work = [&](bool shows_progress) {
        for (std::size_t at; (at = next++) < jobs.size();) try {
                Job &job = jobs[at];
                if (!job.body.suits_threads()) continue;
                if (shows_progress) show_progress("tessellating", double(at) / double(jobs.size()));
                const CrashContext context(job.subject(), "tessellating it");
                const auto made =
                    std::make_shared<Prototype>(job.body.surface(job.stretch, job.model.deflection), library);
                made->make_shape();
                if (!has_run_out_of_memory()) job.made = made;
            } catch (const std::exception &) {
                next = jobs.size();
            }
    };
    const auto count =
        std::size_t(std::count_if(jobs.begin(), jobs.end(), [](const Job &job) { return job.body.suits_threads(); }));
    const unsigned cores = std::thread::hardware_concurrency();
    std::vector<std::thread> threads;
    try {
        while (threads.size() + 1 < std::min<std::size_t>({count, cores, thread_count ? thread_count : cores}))
            threads.emplace_back(work, false);
    } catch (const std::exception &) {
        // Those that could be started will do.
    }
    if (!threads.empty()) work(true);
    for (std::thread &thread : threads) thread.join();
}

void run(const Job &job, Diagnostics &diagnostics) {
    const auto surface = [&] { return job.body.surface(job.stretch, job.model.deflection); };
    const auto prototype =
        job.made ? job.made : std::make_shared<Prototype>(diagnostics.tessellating.time(surface), diagnostics.checking);
    for (Occurrence *leaf : job.leaves) {
        if (!prototype->surface().mesh.triangles.empty()) leaf->instance.prototype = prototype;
        if (leaf->loss.empty()) leaf->loss = prototype->surface().loss;
    }
}

} // namespace

void instantiate(std::vector<UnfoldedModel> &models, unsigned thread_count, Diagnostics &diagnostics) {
    std::vector<Job> jobs;
    for (UnfoldedModel &file : models) plan(file, jobs);
    double triangles = 0;
    for (const Job &job : jobs)
        on_behalf_of(job, [&] {
            diagnostics.tessellating.time(
                [&] { triangles += job.body.triangle_count(job.stretch, job.model.deflection); });
            limits::triangles.enforce(triangles, ", with the parts before it");
        });
    diagnostics.tessellating.time([&] { run_on_threads(jobs, thread_count, diagnostics.checking); });
    for (const Job &job : jobs) {
        if (!job.made) show_progress("tessellating", double(&job - jobs.data()) / double(jobs.size()));
        on_behalf_of(job, [&] { run(job, diagnostics); });
    }
}
