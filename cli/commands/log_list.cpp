#include <fmt/ranges.h>

#include "cli/commands/all.hpp"
#include "cli/terminal/json.hpp"

namespace cli {
namespace {

std::vector<std::string_view> marks_of(const fsig::ListedSeal& seal) {
    std::vector<std::string_view> marks;
    if (seal.follows_a_gap) marks.emplace_back("after-gap");
    if (seal.opens) marks.emplace_back("opens");
    if (seal.closes) marks.emplace_back("closes");
    if (seal.recovered) marks.emplace_back("recovered");
    if (seal.clock_stepped) marks.emplace_back("clock-stepped");
    if (seal.ends_mid_line) marks.emplace_back("mid-line");
    return marks;
}

Json json_row_of(const fsig::ListedSeal& seal) {
    return {{"file", seal.file.string()},
            {"period", seal.period.value},
            {"time", fsig::to_text(seal.time)},
            {"first_line", seal.lines ? Json(seal.lines->first) : Json()},
            {"last_line", seal.lines ? Json(seal.lines->last) : Json()},
            {"bytes", seal.bytes},
            {"marks", marks_of(seal)},
            {"verified", false}};
}

void print_row(std::string_view period, std::string_view time, std::string_view lines,
               std::string_view bytes, std::string_view marks) {
    say("{:>10}  {:<20}  {:>19}  {:>10}{}{}", period, time, lines, bytes, marks.empty() ? "" : "  ",
        marks);
}

void print_row(const fsig::ListedSeal& seal) {
    const auto& lines = seal.lines;
    print_row(fmt::to_string(seal.period.value), fsig::to_text(seal.time),
              !lines                        ? "-"
              : lines->first == lines->last ? fmt::to_string(lines->first)
                                            : fmt::format("{}-{}", lines->first, lines->last),
              fmt::to_string(seal.bytes), fmt::to_string(fmt::join(marks_of(seal), ",")));
}

struct LogList final : Command {
    static constexpr Help help{"list",
                               "Show each seal's period, time and lines, without verifying them",
                               R"(  fsig log list audit.log*

The list helps to choose a cutoff after a break-in, or the lines for `fsig log extract`. A seal's
time is only the writer's claim: a thief can give later seals an earlier time.)"};

    Texts files = flags.arguments("LOG", "The log's files, or their seals, in any order", required);
    Toggle json = flags.toggle("--json", "Print the list as JSON");

    [[nodiscard]] Exit run() const override {
        JsonRows rows;
        std::optional<std::filesystem::path> file;
        fsig::list_seals(std::vector<std::filesystem::path>(files.begin(), files.end()),
                         [&](const fsig::ListedSeal& seal) {
                             const bool is_next_file = std::exchange(file, seal.file) != seal.file;
                             if (json) return static_cast<void>(rows.print(json_row_of(seal)));
                             if (is_next_file) {
                                 say("{} (not verified):", seal.file.string());
                                 print_row("period", "time", "lines", "bytes", "marks");
                             }
                             print_row(seal);
                         });
        if (!file && json) print_json(Json::array());
        if (!file) complain("note: there are no seals yet");
        return Exit::done;
    }
};

}  // namespace

const CommandEntry log_list_command = entry_for<LogList>();

}  // namespace cli
