#include "session.hpp"
#include "../../base/signals.hpp"
#include "../../base/terminal.hpp"
#include "../../base/text.hpp"

#include <Interface_Static.hxx>
#include <Message.hxx>
#include <Message_Messenger.hxx>
#include <Message_ProgressIndicator.hxx>
#include <OSD_Parallel.hxx>
#include <OSD_ThreadPool.hxx>
#include <Resource_Unicode.hxx>
#include <STEPControl_Controller.hxx>
#include <Standard_OutOfMemory.hxx>
#include <TCollection_ExtendedString.hxx>

#include <algorithm>
#include <iostream>
#include <sstream>
#include <thread>
#include <utility>

namespace {

std::string complaint;
unsigned most_threads = 1;

struct ComplaintPrinter : Message_Printer {
    void send(const TCollection_AsciiString &message, Message_Gravity gravity) const override {
        if (gravity < Message_Fail || !complaint.empty()) return;
        std::string text = message.ToCString();
        std::replace(text.begin(), text.end(), '\n', ' ');
        const std::size_t first = text.find_first_not_of("* "), last = text.find_last_not_of("*. ");
        if (last != text.npos) complaint = " (" + text.substr(first, last + 1 - first) + ')';
    }
};

struct ProgressBar : Message_ProgressIndicator {
    bool is_out_of_memory = false;

    void Show(const Message_ProgressScope &, bool) override { show_progress("reading", GetPosition()); }
    bool UserBreak() override { return is_out_of_memory |= has_run_out_of_memory(); }
};

Resource_FormatType encoding_named(const std::string &name) {
    constexpr std::pair<const char *, Resource_FormatType> encodings[] = {
        {"utf-8", Resource_FormatType_UTF8},    {"gbk", Resource_FormatType_GBK},
        {"big5", Resource_FormatType_Big5},     {"shift-jis", Resource_FormatType_SJIS},
        {"cp1250", Resource_FormatType_CP1250}, {"cp1251", Resource_FormatType_CP1251},
        {"cp1252", Resource_FormatType_CP1252}};
    for (const auto &[known, encoding] : encodings)
        if (name == known) return encoding;
    throw std::runtime_error("--encoding does not know '" + name + "'; see --help");
}

} // namespace

void start_occt(const std::string &encoding, unsigned thread_count) {
    // Some of Open CASCADE prints straight to std::cout, which the tool itself never uses.
    std::cout.rdbuf(nullptr);
    Message::DefaultMessenger()->ChangePrinters().Clear();
    Message::DefaultMessenger()->AddPrinter(new ComplaintPrinter);
    STEPControl_Controller::Init();
    Interface_Static::SetIVal("read.step.codepage", encoding_named(encoding));
    // TBB would choose its own count.
    OSD_Parallel::SetUseOcctThreads(true);
    const auto cores = unsigned(OSD_Parallel::NbLogicalProcessors());
    most_threads = thread_count ? std::min(thread_count, cores) : cores;
}

bool start_occt_threads() {
    // Open CASCADE waits forever for a thread that could not be made, as when the memory is short. So this finds how
    // many can be, and has the pool make them at once, in the room that those leave.
    static const int count = [] {
        std::vector<std::thread> trials;
        trials.reserve(most_threads);
        try {
            while (trials.size() + 1 < most_threads) trials.emplace_back([] {});
        } catch (const std::system_error &) {
        }
        for (std::thread &trial : trials) trial.join();
        const int threads = int(trials.size()) + 1;
        OSD_ThreadPool::DefaultPool(threads)->Init(threads);
        OSD_Parallel::For(0, threads, [](int) {});
        return threads;
    }();
    return count > 1;
}

std::string decoded(const std::string &raw, const std::string &encoding) {
    if (encoding == "utf-8") return valid_utf8(raw);
    TCollection_ExtendedString wide;
    Resource_Unicode::ConvertFormatToUnicode(encoding_named(encoding), raw.c_str(), wide);
    return valid_utf8(TCollection_AsciiString(wide).ToCString());
}

void with_occt_errors(const std::function<void()> &work) try { work(); } catch (const Standard_OutOfMemory &) {
    throw std::bad_alloc();
} catch (const Standard_Failure &failure) {
    std::ostringstream stream;
    failure.Print(stream);
    // Before version 8, the text starts with the exception's address.
    const std::string text = stream.str();
    throw std::runtime_error("is damaged (" + text.substr(starts_with(text, "0") ? text.find(": ") + 2 : 0) + ')');
}

void with_progress(const std::function<void(const Message_ProgressRange &)> &work) {
    ProgressBar bar;
    work(bar.Start());
    if (bar.UserBreak()) throw std::bad_alloc();
}

std::string take_complaint() { return std::exchange(complaint, ""); }
