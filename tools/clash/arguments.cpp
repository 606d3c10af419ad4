#include "arguments.hpp"
#include "base/formats.hpp"

#include <cstdlib>
#include <filesystem>

const char *const help = R"(Usage: vde-clash [OPTION...] [FILE...]

Lists the parts that clash, touch or are too close. The files are STEP, IGES, BREP, STL, OBJ, PLY, 3MF or glTF, and
together are one assembly. With no file, it checks a built-in one. All lengths are millimetres.

The check
  --tolerance MM           a shallower overlap or a narrower gap is a contact (0.1)
  --clearance MM           report gaps up to this wide (1)
  --allow-incomplete       exit with 0 for no clash even if something could not be checked
  --threads N              use at most this many threads (one for each core)

The files. With FILE= before its value, an option is for that file alone.
  --unit [FILE=]UNIT       of STL, OBJ, PLY and BREP files (mm) and of glTF files (m): um, mm, cm, m, in or ft
  --deflection [FILE=]MM   how far triangles may be from a curved face. A mesh file is taken to be this coarse (0).
                           A B-rep is tessellated to this, but is checked by its true faces (by its size).
  --encoding NAME          of the names in the files: utf-8, gbk, big5, shift-jis, cp1250, cp1251 or cp1252 (utf-8)
  --scene N|all            which scene of a glTF file to check, from 0 (the file's default)

The parts
  --split                  check each shell of a part as a part of its own
  --keep-hidden            also check the parts that a file marks as hidden
  --no-sheets              leave out the parts that are only surfaces

What to check. A pattern has * and ?, ignores case, and matches a part by its path or by any one name in it, with or
without the name's number. All but --list may be repeated.
  --list                   print the tree of parts, and check nothing
  --set-a PATTERN          check these parts against all the rest, or against those of --set-b
  --set-b PATTERN          the other set
  --ignore PATTERN         leave these parts out
  --as-one PATTERN         report nothing inside each sub-assembly that matches
  --rules FILE             ignore pairs, or give them their own tolerance or clearance, by the [[rule]] tables of a
                           TOML file: a = "bolt", b = "nut", ignore = true (or tolerance, clearance), why = "threads"

The reports
  --baseline OLD.json      mark each finding as new, worse or unchanged since that report, and list those resolved
  --html FILE              write a page with a 3D view, which opens in a browser with no network
  --volumes                add the volume of each clash, and the area of each contact
  --bodies FILE.glb        write what each clashing pair shares, as a body
  --json FILE              also write the findings as JSON
  --timings                add the seconds of each stage to the JSON
  --csv FILE               also write the findings as CSV
  --picture FILE.png       draw the assembly and its clashes
  --view TURN,TILT         of the picture and the page, in degrees to the right of the front and above it (35,25)
  --help, --version

The exit status is 0 if everything was checked and nothing clashes, 1 for a clash, 2 for an error or an incomplete
check, and 130 after Ctrl-C. With --baseline, only a clash that is new or worse counts.
)";

namespace {

namespace fs = std::filesystem;

/// An option and its value.
struct OptionValue {
    std::string option, value;

    [[noreturn]] void refuse(const std::string &wanted) const {
        throw std::runtime_error(option + " needs " + wanted + ", not '" + value + "'");
    }

    /// NaN for anything but a finite number.
    static double number(const std::string &text) {
        char *end;
        const double read = std::strtod(text.c_str(), &end);
        return text.empty() || *end || !std::isfinite(read) ? NAN : read;
    }

    double length() const {
        if (!(number(value) >= 0)) refuse("millimetres, 0 or more");
        return number(value);
    }

    double deflection() const {
        if (!(number(value) >= 1e-6)) refuse("millimetres, 0.000001 or more");
        return number(value);
    }

    int whole_number(int least, const std::string &wanted) const {
        const double read = number(value);
        if (!(read >= least && read <= 1e6 && read == std::floor(read))) refuse(wanted);
        return int(read);
    }

    double unit() const {
        const std::map<std::string, double> units = {{"um", 0.001}, {"mm", 1},    {"cm", 10},
                                                     {"m", 1000},   {"in", 25.4}, {"ft", 304.8}};
        if (!units.count(lower_case(value))) refuse("um, mm, cm, m, in or ft");
        return units.at(lower_case(value));
    }

    View view() const {
        const std::size_t comma = value.find(',');
        const View read{number(value.substr(0, comma)), comma == value.npos ? NAN : number(value.substr(comma + 1))};
        if (std::isnan(read.turn + read.tilt)) refuse("two angles in degrees, such as 35,25");
        return read;
    }

    std::string pattern() const {
        if (value.empty() || valid_length(value) < value.size()) refuse("a pattern in UTF-8, such as 'bolt*'");
        return value;
    }

    std::string input() const {
        if (value.empty() || value[0] == '-' || format_of(value))
            refuse(option == "--rules" ? "the name of a TOML file" : "the name of a JSON report");
        return value;
    }

    /// Refuses the name of a model, which is what the option gets when its own value was left out.
    std::string output() const {
        const fs::path path = fs::u8path(value);
        std::error_code ignored;
        if (value.empty() || value[0] == '-' || (format_of(value) && option != "--bodies") ||
            fs::is_directory(path, ignored))
            refuse("the name of a file to write");
        if (option == "--picture" && extension_of(value) != ".png") refuse("a name that ends in .png");
        if (option == "--bodies" && extension_of(value) != ".glb") refuse("a name that ends in .glb");
        if (path.has_parent_path() && !fs::is_directory(path.parent_path(), ignored))
            refuse("a file in a folder that exists");
        return value;
    }
};

/// A --unit or a --deflection, which waits until all files are known.
struct FileSetting {
    std::string option;
    /// Empty for all files.
    std::string file;
    std::optional<double> Input::*field;
    double value;

    explicit FileSetting(OptionValue given) : option(given.option) {
        if (const std::size_t equals = given.value.rfind('='); equals != std::string::npos) {
            file = given.value.substr(0, equals);
            given.value.erase(0, equals + 1);
        }
        field = option == "--unit" ? &Input::unit : &Input::deflection;
        value = option == "--unit" ? given.unit() : given.deflection();
    }

    void apply(std::vector<Input> &inputs) const {
        bool has_matched = file.empty();
        for (Input &input : inputs) {
            std::error_code ignored;
            if (!file.empty() && file != input.file &&
                !fs::equivalent(fs::u8path(file), fs::u8path(input.file), ignored))
                continue;
            if (const auto format = format_of(input.file);
                !file.empty() && field == &Input::unit && format && states_unit(*format))
                throw std::runtime_error("--unit names " + file + ", which states its own unit");
            input.*field = value;
            has_matched = true;
        }
        if (!has_matched)
            throw std::runtime_error(option + " names " + file + ", which is not one of the files to check");
    }
};

/// Null unless the option is one that has no value.
bool *flag_of(Arguments &arguments, const std::string &option) {
    const std::map<std::string, bool *> flags = {{"--allow-incomplete", &arguments.allows_incomplete},
                                                 {"--split", &arguments.parts.splits},
                                                 {"--keep-hidden", &arguments.parts.keeps_hidden},
                                                 {"--no-sheets", &arguments.parts.drops_sheets},
                                                 {"--list", &arguments.wants_list},
                                                 {"--volumes", &arguments.wants_volumes},
                                                 {"--timings", &arguments.wants_timings},
                                                 {"--help", &arguments.wants_help},
                                                 {"-h", &arguments.wants_help},
                                                 {"--version", &arguments.wants_version}};
    return flags.count(option) ? flags.at(option) : nullptr;
}

void set(Arguments &arguments, std::vector<FileSetting> &settings, const OptionValue &given) {
    const std::string &option = given.option;
    if (option == "--tolerance")
        arguments.check.tolerance = given.length();
    else if (option == "--clearance")
        arguments.check.clearance = given.length();
    else if (option == "--threads")
        arguments.parts.thread_count = arguments.reading.thread_count =
            unsigned(given.whole_number(1, "a whole number, 1 or more"));
    else if (option == "--unit" || option == "--deflection")
        settings.emplace_back(given);
    else if (option == "--encoding")
        arguments.reading.encoding = lower_case(given.value);
    else if (option == "--scene")
        arguments.reading.scene =
            given.value == "all" ? ReadOptions::all_scenes : given.whole_number(0, "a number from 0, or all");
    else if (option == "--set-a")
        arguments.selection.set_a.push_back(given.pattern());
    else if (option == "--set-b")
        arguments.selection.set_b.push_back(given.pattern());
    else if (option == "--ignore")
        arguments.selection.ignore.push_back(given.pattern());
    else if (option == "--as-one")
        arguments.selection.as_one.push_back(given.pattern());
    else if (option == "--rules")
        arguments.rules.push_back(given.input());
    else if (option == "--baseline")
        arguments.baseline = given.input();
    else if (option == "--html")
        arguments.html = given.output();
    else if (option == "--json")
        arguments.json = given.output();
    else if (option == "--csv")
        arguments.csv = given.output();
    else if (option == "--picture")
        arguments.picture = given.output();
    else if (option == "--bodies")
        arguments.bodies = given.output();
    else if (option == "--view")
        arguments.view = given.view();
    else if (flag_of(arguments, option))
        given.refuse("no value");
    else
        throw std::runtime_error("there is no option " + option + "; see --help");
}

void refuse_conflicts(const Arguments &arguments) {
    if (arguments.selection.set_a.empty() && !arguments.selection.set_b.empty())
        throw std::runtime_error("--set-b needs --set-a, the set to check it against");
    const std::vector<OptionValue> outputs = {{"--json", arguments.json},
                                              {"--csv", arguments.csv},
                                              {"--html", arguments.html},
                                              {"--picture", arguments.picture},
                                              {"--bodies", arguments.bodies}};
    for (const OptionValue &output : outputs) {
        if (output.value.empty()) continue;
        if (arguments.wants_list)
            throw std::runtime_error("--list checks nothing, so it cannot go with " + output.option);
        const auto protect = [&](const std::string &file, const char *what) {
            if (std::error_code ignored; fs::equivalent(fs::u8path(file), fs::u8path(output.value), ignored))
                throw std::runtime_error(output.option + " names " + output.value + ", which is " + what);
        };
        for (const Input &input : arguments.inputs) protect(input.file, "one of the files to check");
        for (const std::string &file : arguments.rules) protect(file, "a rules file");
        protect(arguments.baseline, "the baseline, so a new clash would pass the next run; choose another name");
    }
}

} // namespace

Arguments parse_arguments(const std::vector<std::string> &words) {
    Arguments arguments;
    std::vector<FileSetting> settings;
    bool are_options_over = false;
    for (auto word = words.begin(); word != words.end(); word++) {
        if (are_options_over || !starts_with(*word, "-")) {
            arguments.inputs.push_back({*word});
        } else if (*word == "--") {
            are_options_over = true;
        } else if (bool *flag = flag_of(arguments, *word)) {
            *flag = true;
        } else if (const std::size_t equals = word->find('='); equals != word->npos) {
            set(arguments, settings, {word->substr(0, equals), word->substr(equals + 1)});
        } else {
            const std::string &option = *word;
            set(arguments, settings, {option, word + 1 == words.end() ? "" : *++word});
        }
    }
    // A setting for one file wins over a setting for all, in either order.
    for (const bool is_for_all : {true, false})
        for (const FileSetting &setting : settings)
            if (setting.file.empty() == is_for_all) setting.apply(arguments.inputs);
    refuse_conflicts(arguments);
    return arguments;
}
