#include "arguments.hpp"
#include "formats.hpp"

#include <cstdlib>
#include <set>

const char *const help = R"(Usage: vde-clash [OPTION...] [FILE...]

Lists the parts that clash, touch or are too close. The files are STEP, IGES, BREP, STL, OBJ or glTF, and together are
one assembly. With no file, it checks a built-in one. All lengths are millimetres.

  --tolerance MM     a shallower overlap or a narrower gap is a contact (0.1)
  --clearance MM     report gaps up to this wide (1)
  --deflection MM    how far triangles may be from a curved face (0.05, and more for parts over 2.5 m)
  --unit UNIT        of STL, OBJ and BREP files (mm) and of glTF files (m): um, mm, cm, m, in or ft
  --encoding NAME    of the names in the files: utf-8, gbk, big5, shift-jis, cp1250, cp1251 or cp1252 (utf-8)
  --json FILE        also write the findings as JSON
  --csv FILE         also write them as CSV
  --picture FILE.png draw the assembly and its clashes
  --view TURN,TILT   the picture's direction, in degrees to the right of the front and above it (35,25)
  --help, --version

The exit status is 0 for no clash, 1 for a clash, 2 for an error and 130 after Ctrl-C.
)";

namespace {

namespace fs = std::filesystem;

/// An option and its value.
struct Given {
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

    /// Refuses now what would fail after a long check, or would overwrite a model because a name was left out.
    std::string output() const {
        const fs::path path = fs::u8path(value);
        if (value.empty() || value[0] == '-' || format_of(value) || fs::is_directory(path))
            refuse("the name of a file to write");
        if (option == "--picture" && extension_of(value) != ".png") refuse("a name that ends in .png");
        if (path.has_parent_path() && !fs::is_directory(path.parent_path())) refuse("a file in a folder that exists");
        return value;
    }
};

void set(Arguments &arguments, const Given &given) {
    const std::string &option = given.option;
    if (option == "--tolerance")
        arguments.check.tolerance = given.length();
    else if (option == "--clearance")
        arguments.check.clearance = given.length();
    else if (option == "--deflection")
        arguments.reading.deflection = given.deflection();
    else if (option == "--unit")
        arguments.reading.unit = given.unit();
    else if (option == "--encoding")
        arguments.reading.encoding = lower_case(given.value);
    else if (option == "--json")
        arguments.json = given.output();
    else if (option == "--csv")
        arguments.csv = given.output();
    else if (option == "--picture")
        arguments.picture = given.output();
    else if (option == "--view")
        arguments.view = given.view();
    else
        throw std::runtime_error("there is no option " + option + "; see --help");
}

} // namespace

Arguments parse_arguments(const std::vector<std::string> &words) {
    Arguments arguments;
    for (auto word = words.begin(); word != words.end(); word++) {
        if (*word == "--") {
            arguments.files.insert(arguments.files.end(), word + 1, words.end());
            break;
        } else if (word->rfind('-', 0) != 0) {
            arguments.files.push_back(*word);
        } else if (*word == "--help" || *word == "-h") {
            arguments.wants_help = true;
        } else if (*word == "--version") {
            arguments.wants_version = true;
        } else if (const std::size_t equals = word->find('='); equals != word->npos) {
            set(arguments, {word->substr(0, equals), word->substr(equals + 1)});
        } else {
            const std::string &option = *word;
            set(arguments, {option, word + 1 == words.end() ? "" : *++word});
        }
    }
    std::set<fs::path> outputs;
    for (const std::string &file : {arguments.json, arguments.csv, arguments.picture})
        if (!file.empty() && !outputs.insert(fs::absolute(fs::u8path(file)).lexically_normal()).second)
            throw std::runtime_error(file + ": is named for two outputs");
    return arguments;
}
