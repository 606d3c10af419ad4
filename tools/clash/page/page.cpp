// The page is a fixed text with one block of data in it. The data is deflated and in base64, so no name or note can be
// taken for markup. It holds the length of a JSON text, that text, and the scene's words.
#include "page.hpp"
#include "../base/text.hpp"
#include "../report/packing.hpp"
#include "scene.hpp"

#include <istream>

bool is_html_report(std::istream &file) {
    std::string head(512, ' ');
    file.read(head.data(), std::streamsize(head.size()));
    return contains(head, R"(<meta name="generator" content="vde-clash")");
}

#ifdef CLASH_HAS_PAGE
#include <zlib.h>

/// What bundle.js makes of the page's source, with a mark for the data.
std::string page_template();

namespace {

std::string deflated(const std::string &bytes) {
    uLongf size = compressBound(uLong(bytes.size()));
    std::string packed(size, ' ');
    if (compress(reinterpret_cast<Bytef *>(packed.data()), &size, reinterpret_cast<const Bytef *>(bytes.data()),
                 uLong(bytes.size())) != Z_OK)
        throw std::bad_alloc();
    packed.resize(size);
    return packed;
}

std::string base64(const std::string &bytes) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += 3) {
        const std::size_t count = std::min<std::size_t>(3, bytes.size() - at);
        std::uint32_t bits = 0;
        for (std::size_t i = 0; i < count; i++) bits |= std::uint32_t(std::uint8_t(bytes[at + i])) << (16 - 8 * i);
        for (std::size_t i = 0; i < 4; i++) text += i <= count ? digits[bits >> (18 - 6 * i) & 63] : '=';
    }
    return text;
}

/// The 64-bit FNV-1a hash. A browser keeps the notes of each report under it.
std::string fingerprint(const std::string &bytes) {
    unsigned long long hash = 0xcbf29ce484222325;
    for (const char byte : bytes) hash = (hash ^ std::uint8_t(byte)) * 0x100000001b3;
    return printed("%016llx", hash);
}

/// A browser holds no string of more than 512 MiB.
constexpr std::size_t most_page_bytes = 500'000'000;

} // namespace

void require_pages() {}

std::string as_html(const Report &report, View view) {
    const Scene scene = scene_of(report, view.turn, view.tilt);
    const std::string findings = as_json(report, /* with_timings */ false);
    std::string json = R"({"id":")" + fingerprint(findings) + R"(","rulesText":)" +
                       Json(report.scope.rules.text).dump() + R"(,"report":)" + findings + R"(,"scene":)" + scene.json +
                       '}';
    json.append(-json.size() % 4, ' ');
    std::string data;
    append_word(data, std::uint32_t(json.size()));
    data = base64(deflated(data + json + scene.words));
    if (std::max(json.size(), data.size()) > most_page_bytes)
        throw std::runtime_error("--html: the page would be past the limit of 500 MB, which a browser cannot open; "
                                 "leave parts out with --ignore");
    constexpr std::string_view mark = "@DATA@";
    std::string page = page_template();
    return page.replace(page.find(mark), mark.size(), data);
}
#else
void require_pages() {
    throw std::runtime_error("--html: this build has no page. It needs Node.js, zlib, and three.js from npm: run "
                             "'npm ci --prefix tools/clash/page' and configure again, or use scripts/demo");
}

std::string as_html(const Report &, View) { return require_pages(), ""; }
#endif
