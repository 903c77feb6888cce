#include <fmt/ranges.h>

#include <system_error>

#include "cli/commands/all.hpp"
#include "cli/shared/files.hpp"
#include "cli/shared/log_reports.hpp"

namespace cli {
namespace {

fsig::LineRange parse_lines(std::string_view text) {
    const std::size_t dash = text.find('-');
    const std::string_view first = text.substr(0, dash);
    const std::string_view last = dash == std::string_view::npos ? text : text.substr(dash + 1);
    if (first.empty() || last.empty())
        wrong_usage("--lines: '{}' is not a range; give one such as 120-135", text);
    const fsig::LineRange range{parse_number("--lines", first), parse_number("--lines", last)};
    if (range.first == 0 || range.first > range.last)
        wrong_usage(
            "--lines: lines are counted from 1, and the first must not come after the last");
    return range;
}

void print_or_fail(std::string_view text) {
    if (print_verbatim(text)) return;
    const std::string reason = std::generic_category().message(errno);
    std::clearerr(stdout);
    throw fsig::Error(fsig::Errc::storage, "standard output: cannot write it: " + reason);
}

std::string disclosure_of(const fsig::Extraction& made, fsig::LineRange wanted) {
    std::vector<std::string> others;
    const auto& [first, last] = made.lines;
    const bool has_a_start = made.ends_mid_line && last > wanted.last;
    const bool has_an_end = made.starts_mid_line && first < wanted.first;
    if (has_an_end) others.push_back(fmt::format("the end of line {}", first));
    for (const fsig::LineRange whole :
         {fsig::LineRange{first + (has_an_end ? 1 : 0), wanted.first - 1},
          fsig::LineRange{wanted.last + 1, last - (has_a_start ? 1 : 0)}}) {
        if (whole.first <= whole.last) others.push_back(text_of(whole));
    }
    if (has_a_start) others.push_back(fmt::format("the start of line {}", last));
    return others.empty() ? "it discloses no other lines"
                          : fmt::format("it also discloses {}", fmt::join(others, " and "));
}

struct LogExtract final : Command {
    static constexpr Help help{
        "extract", "Write an excerpt that proves some of a log's lines to a third party",
        R"(  fsig log extract audit.log --lines 120-135 -o incident.excerpt
  fsig log verify -p audit.pub --excerpt incident.excerpt

An excerpt holds whole seals, so it discloses every line that shares a seal with those you ask for.
The command says which lines those are.)"};

    Text log = flags.argument("LOG", "One of the log's files", required);
    Text lines = flags.text("--lines", "A-B", "The lines of that file, counted from 1; or one line",
                            required);
    Text output =
        flags.text("-o,--output", "FILE", "Where to write it, or - for standard output", required);
    Toggle force = flags.toggle("--force", "Replace FILE if it exists");

    [[nodiscard]] Exit run() const override {
        const fsig::LineRange wanted = parse_lines(lines);
        const bool piped = output == standard_stream;
        if (piped) check_destination(output, force, fsig::FileKind::log_excerpt);
        const fsig::Extraction made = with_progress([&] {
            return piped ? fsig::extract_log(log, wanted, print_or_fail)
                         : fsig::extract_log(log, wanted, output, overwrite_if(force));
        });
        const std::string summary =
            fmt::format("{} of {}, in seals {} to {}; {}", text_of(wanted), log, made.first.value,
                        made.last.value, disclosure_of(made, wanted));
        piped ? complain("note: the excerpt has {}", summary) : say("{}: has {}", output, summary);
        if (made.starts_mid_line && made.lines.first == wanted.first)
            complain("warning: line 1 starts in the file before this one, so only its end is here");
        if (made.start_unproven)
            complain(
                "warning: the excerpt can't show that line 1 is whole, since the file before this "
                "one is empty, or its seals are not beside this one");
        if (made.ends_mid_line && made.lines.last == wanted.last)
            complain("warning: line {} is unfinished, or only its start is sealed", wanted.last);
        return Exit::done;
    }
};

}  // namespace

const CommandEntry log_extract_command = entry_for<LogExtract>();

}  // namespace cli
