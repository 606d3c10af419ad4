// Opens each file, hands it to the reader of its format, and sees to it that every message names the file.
#include "../formats.hpp"
#include "../terminal.hpp"
#include "source.hpp"

#include <Message.hxx>
#include <Message_Printer.hxx>
#include <Message_ProgressIndicator.hxx>

#include <cerrno>
#include <fstream>
#include <iostream>

namespace {

/// While it lives, Open CASCADE's failures are collected, and its chatter goes nowhere.
class Complaints {
public:
    std::vector<std::string> list;

    Complaints() : output_(std::cout.rdbuf(nullptr)) {
        Message::DefaultMessenger()->ChangePrinters().Clear();
        Message::DefaultMessenger()->AddPrinter(new Printer(list));
    }
    Complaints(const Complaints &) = delete;
    ~Complaints() {
        Message::DefaultMessenger()->ChangePrinters().Clear();
        std::cout.rdbuf(output_);
    }

private:
    struct Printer : Message_Printer {
        std::vector<std::string> &list;

        explicit Printer(std::vector<std::string> &into) : list(into) {}
        void send(const TCollection_AsciiString &message, Message_Gravity gravity) const override {
            std::string text = valid_utf8(message.ToCString());
            std::replace(text.begin(), text.end(), '\n', ' ');
            const std::size_t first = text.find_first_not_of("* "), last = text.find_last_not_of("*. ");
            if (gravity >= Message_Fail && last != text.npos) list.push_back(text.substr(first, last + 1 - first));
        }
    };
    std::streambuf *output_;
};

struct ProgressBar : Message_ProgressIndicator {
    void Show(const Message_ProgressScope &, bool) override { show_progress("reading", GetPosition()); }
};

Resource_FormatType encoding_named(const std::string &name) {
    const std::map<std::string, Resource_FormatType> encodings = {
        {"utf-8", Resource_FormatType_UTF8},    {"gbk", Resource_FormatType_GBK},
        {"big5", Resource_FormatType_Big5},     {"shift-jis", Resource_FormatType_SJIS},
        {"cp1250", Resource_FormatType_CP1250}, {"cp1251", Resource_FormatType_CP1251},
        {"cp1252", Resource_FormatType_CP1252}};
    if (!encodings.count(name)) throw std::runtime_error("--encoding does not know '" + name + "'; see --help");
    return encodings.at(name);
}

std::string contents(const std::string &file) {
    const std::filesystem::path path = std::filesystem::u8path(file);
    std::error_code error;
    std::string bytes(std::filesystem::is_regular_file(path, error) ? std::filesystem::file_size(path) : 0, ' ');
    if (error) throw std::runtime_error(error.message());
    if (std::filesystem::is_directory(path)) throw std::runtime_error("is a folder");
    if (!format_of(file))
        throw std::runtime_error("has none of the extensions .step .stp .iges .igs .brep .stl .obj .gltf .glb");
    if (bytes.empty()) throw std::runtime_error("is empty");
    if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::streamsize(bytes.size())))
        throw std::runtime_error(std::strerror(errno));
    return bytes;
}

Model read_model(const Source &source, std::optional<double> unit) {
    const std::string file = valid_utf8(source.path);
    switch (*format_of(source.path)) {
    case Format::step:
        return {file, read_step(source), 1};
    case Format::iges:
        return {file, read_iges(source), 1};
    case Format::brep:
        return {file, read_brep(source), unit.value_or(1)};
    case Format::stl:
        return {file, read_stl(source), unit.value_or(1)};
    case Format::obj:
        return {file, read_obj(source), unit.value_or(1)};
    default:
        return {file, read_gltf(source), unit.value_or(1000)};
    }
}

Model read_model(const std::string &file, Resource_FormatType encoding, std::optional<double> unit) try {
    const Complaints complaints;
    ProgressBar bar;
    Model model = read_model({file, contents(file), encoding, bar.Start(), complaints.list}, unit);
    if (!complaints.list.empty()) warn(file + ": may be read only in part (" + complaints.list[0] + ')');
    return model;
} catch (const Standard_Failure &failure) {
    throw std::runtime_error(file + ": is damaged (" + failure.DynamicType()->Name() + ' ' +
                             failure.GetMessageString() + ')');
} catch (const std::exception &error) {
    throw std::runtime_error(file + ": " + error.what());
}

} // namespace

Assembly read_assembly(const std::vector<std::string> &files, const ReadOptions &options) {
    const Resource_FormatType encoding = encoding_named(options.encoding);
    std::vector<Model> models;
    for (const std::string &file : files) models.push_back(read_model(file, encoding, options.unit));

    const auto is_gltf = [](const std::string &file) { return format_of(file) == Format::gltf; };
    const Assembly assembly{tessellate(flatten(models), options.deflection),
                            std::all_of(files.begin(), files.end(), is_gltf)};
    // Many programs write millimetres into glTF.
    const vde::core::AABB3D box = assembly.bounds();
    const double metres = (box.max - box.min).norm() / 1000;
    if (const auto gltf = std::find_if(files.begin(), files.end(), is_gltf);
        gltf != files.end() && !options.unit && metres > 20)
        warn(*gltf + ": glTF is in metres, which makes the assembly " + std::to_string(std::llround(metres)) +
             " m across; say --unit m if that is right, or --unit mm");
    return assembly;
}
