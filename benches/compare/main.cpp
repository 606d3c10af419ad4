// Times vde-collision beside other libraries. scripts/compare builds and runs it.
#include "report.hpp"

#include <charconv>
#include <cstdio>
#include <sstream>
#include <stdexcept>

namespace compare {
namespace {

constexpr const char *help = R"(usage: scripts/compare [OPTION...]
Times vde-collision beside other libraries, and holds each row against its target.

  --only ROW,...  Rows by their names or leading words, such as ray,mesh-pairs
  --list          Prints the names of the rows
  --seed N        Of all that is generated; 1 by default
  --threads N     For ours and Embree; 1 by default, which the targets are for
  --mesh FILE     An STL file, in place of Open CASCADE's TR12J_OCC64K.stl
  --scene FILE    An assembly, in place of the generated gearbox

The rows fits, mechanism, volumes and signed-distance have inputs of their own, and run on one thread.

A scene is text in this form. Names have no spaces, indices count from 0, and lengths are in millimetres.

  parts COUNT
  part NAME VERTICES TRIANGLES   for each part, followed by
  X Y Z                          for each of its vertices, and
  I J K                          for each of its triangles
  bodies COUNT
  body NAME PART POSE            for each body, with the 12 numbers of [R | t] row by row

The exit status is 1 if a row misses its target or our answer differs, and 2 for any other error.
)";

struct Options {
    Sources sources;
    std::vector<std::string> only;
    unsigned threads = 1;
    bool wants_list = false, wants_help = false;
};

bool selects(const std::string &word, const Row &row) { return (row.name + '-').rfind(word + '-', 0) == 0; }

Options parse(const std::vector<std::string> &words, const std::vector<Row> &rows) {
    Options options;
    for (auto word = words.begin(); word != words.end(); ++word) {
        const std::string option = *word;
        const auto value = [&] {
            return ++word != words.end() ? *word : throw std::runtime_error(option + " needs a value");
        };
        const auto read_number = [&](auto &number) {
            const std::string text = value();
            const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
            if (error != std::errc() || *end) throw std::runtime_error(option + " needs a whole number, not " + text);
        };
        if (option == "--seed")
            read_number(options.sources.seed);
        else if (option == "--threads")
            read_number(options.threads);
        else if (option == "--mesh")
            options.sources.mesh = value();
        else if (option == "--scene")
            options.sources.scene = value();
        else if (option == "--list")
            options.wants_list = true;
        else if (option == "--help")
            options.wants_help = true;
        else if (option == "--only") {
            std::istringstream names(value());
            for (std::string name; std::getline(names, name, ',');) options.only.push_back(name);
        } else
            throw std::runtime_error("there is no option " + option + "; see --help");
    }
    if (options.threads < 1 || options.threads > 1024) throw std::runtime_error("--threads goes from 1 to 1024");
    for (const std::string &name : options.only)
        if (std::none_of(rows.begin(), rows.end(), [&](const Row &row) { return selects(name, row); }))
            throw std::runtime_error("there is no row " + name + "; see --list");
    return options;
}

int run(const std::vector<std::string> &words) {
    const std::vector<Row> rows = all_rows();
    const Options options = parse(words, rows);
    if (options.wants_help) return std::fputs(help, stdout), 0;
    std::vector<Verdict> verdicts;
    for (const Row &row : rows) {
        const auto &only = options.only;
        if (!only.empty() && std::none_of(only.begin(), only.end(), [&](auto &name) { return selects(name, row); }))
            continue;
        if (options.wants_list)
            std::puts(row.name.c_str());
        else
            for (const Verdict &verdict : run_row(row, options.sources, options.threads)) verdicts.push_back(verdict);
    }
    if (options.wants_list) return 0;

    std::puts("Our time for one operation, and the ratio. Against a peer, that is its time over ours.");
    for (const Verdict &verdict : verdicts) verdict.print();
    const bool any_misses = std::any_of(verdicts.begin(), verdicts.end(), std::mem_fn(&Verdict::misses));
    std::puts(any_misses ? "\nThese miss:" : "\nNo row misses.");
    for (const Verdict &verdict : verdicts)
        if (verdict.misses()) verdict.print();
    return any_misses;
}

} // namespace
} // namespace compare

int main(int count, char **words) try {
    return compare::run({words + 1, words + count});
} catch (const std::exception &error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
}
