#include "report.hpp"

#include "../timing.hpp"
#include "measure.hpp"

namespace compare {
namespace {

constexpr const char *ordinary_name = "ours-ordinary";

/// Over the slices that both have done.
bool agrees(const Row &row, const Entrant &entrant, const Entrant &reference) {
    if (entrant.measured.is_unstable) return false;
    if (entrant.workload != reference.workload) return true;
    const std::size_t slices = std::min(entrant.measured.slices, reference.measured.slices);
    const double expected = reference.measured.checksum(slices), found = entrant.measured.checksum(slices);
    // coal casts no rays, so its builds have no checksum.
    if (std::isnan(expected) || (std::isnan(found) && !entrant.is_ours())) return true;
    const bool is_exact = row.is_count && entrant.is_ours() && reference.name == "cgal";
    return std::abs(found - expected) <= (is_exact ? 0 : row.tolerance) * std::abs(expected);
}

std::string time_text(double seconds) {
    char text[32];
    const int step = seconds < 1e-6 ? 0 : seconds < 1e-3 ? 1 : 2;
    std::snprintf(text, sizeof text, "%.4g %cs", seconds * std::pow(1e3, 3 - step), "num"[step]);
    return text;
}

void print_line(const Row &row, const Entrant &entrant, const Entrant &reference) {
    const Measured &measured = entrant.measured;
    const Workload &workload = *entrant.workload;
    std::printf("  %-16s %10s", entrant.name.c_str(),
                (entrant.has_run() ? time_text(measured.time()) : entrant.failure).c_str());
    if (entrant.has_run()) {
        std::printf("  checksum %.11g", measured.checksum());
        if (workload.triangles)
            std::printf(", %.0f bytes a triangle", measured.extra / double(workload.triangles));
        else if (workload.boxes)
            std::printf(", %.2f candidates a pair", measured.extra / measured.checksum());
        else if (measured.extra > 0)
            std::printf(", %.2f support calls", measured.extra / double(measured.operations));
        if (measured.operations < workload.operations) std::printf(", the first %zu only", measured.operations);
        if (!agrees(row, entrant, reference))
            std::printf(", DIFFERS from %s", measured.is_unstable ? "its own first pass" : reference.name.c_str());
    }
    std::puts("");
}

/// What a row's ratio is made of.
double cost(const Row &row, const Entrant &entrant) {
    const Measured &measured = entrant.measured;
    return row.is_per_pair ? measured.time() * double(measured.operations) / measured.checksum() : measured.time();
}

/// The entrant whose cost ours is held against, if there is one.
const Entrant *yardstick(const Row &row, const std::vector<Entrant> &entrants, const Entrant &reference) {
    const std::string wanted = row.ordinary ? ordinary_name : row.rival;
    const Entrant *best = nullptr;
    for (const Entrant &entrant : entrants) {
        const bool counts = wanted.empty() ? !entrant.is_ours() : entrant.name == wanted;
        if (counts && entrant.has_run() && agrees(row, entrant, reference) &&
            (!best || cost(row, entrant) < cost(row, *best)))
            best = &entrant;
    }
    return best;
}

} // namespace

void Verdict::print() const {
    if (std::isnan(figure))
        std::printf("%s\n", label.c_str());
    else
        (is_ceiling ? bench::print_at_most : bench::print_at_least)(label.c_str(), figure, target);
}

std::vector<Verdict> run_row(const Row &row, const Sources &sources, unsigned threads) {
    const Workload workload = row.make(sources), ordinary = row.ordinary ? row.ordinary(sources) : Workload();
    std::vector<Entrant> entrants;
    for (const std::string &peer : row.peers) entrants.push_back({peer, &workload, !row.ordinary});
    entrants.push_back({"ours", &workload});
    if (row.has_batch) entrants.push_back({"ours-batch", &workload});
    if (row.ordinary) entrants.push_back({ordinary_name, &ordinary});
    measure(entrants, threads);

    const Entrant &ours = entrants[row.peers.size()];
    const Entrant &reference = *std::find_if(entrants.begin(), entrants.end(), [&](const Entrant &entrant) {
        return entrant.has_run() || &entrant == &ours;
    });
    std::printf("%s, %zu to a pass\n", row.name.c_str(), workload.operations);
    for (const Entrant &entrant : entrants) print_line(row, entrant, reference);
    std::puts("");

    const std::string name = row.name + ": ";
    for (const Entrant &entrant : entrants)
        if (entrant.is_ours() && !(entrant.has_run() && agrees(row, entrant, reference)))
            return {
                {name + entrant.name + ' ' + (entrant.has_run() ? "DIFFERS" : entrant.failure), NAN, 0, false, true}};

    std::vector<Verdict> verdicts;
    const std::string time = time_text(cost(row, ours)) + (row.is_per_pair ? " a pair" : "");
    if (const Entrant *other = yardstick(row, entrants, reference); !other)
        verdicts.push_back({name + time + ", and no peer to compare with", NAN});
    else if (row.ordinary)
        verdicts.push_back(
            {name + time + ", over an ordinary one", cost(row, ours) / cost(row, *other), row.target, true});
    else
        verdicts.push_back({name + time + ", against " + other->name, cost(row, *other) / cost(row, ours), row.target});
    if (workload.triangles)
        verdicts.push_back(
            {name + "bytes a triangle", ours.measured.extra / double(workload.triangles), most_bytes_a_triangle, true});
    return verdicts;
}

} // namespace compare
