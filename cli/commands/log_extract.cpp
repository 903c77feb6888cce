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

fsig::Time parse_time(std::string_view flag, std::string_view text) try {
    return fsig::parse_time(text);
} catch (const fsig::Error& error) {
    wrong_usage("{}: {}", flag, error.what());
}

struct LogExtract final : Command {
    static constexpr Help help{
        "extract", "Write an excerpt that proves some of a log's lines to a third party",
        R"(  fsig log extract audit.log --lines 120-135 -o incident.excerpt
  fsig log extract audit.log* --since 2027-03-01 --until 2027-03-02 -o incident.excerpt
  fsig log verify -p audit.pub --excerpt incident.excerpt

An excerpt holds whole seals, so it discloses every line that shares a seal with those you ask for.
The command says which lines those are. The times are the writer's claims. A date alone means the
start of that day in UTC.)"};

    Texts files = flags.arguments(
        "LOG", "One of the log's files; or all of them, for a span of time", required);
    OptionalText lines =
        flags.value("--lines", "A-B", "The lines of that file, counted from 1; or one line",
                    {.excludes = {"--since", "--until"}});
    OptionalText since =
        flags.value("--since", "TIME", "The start of a span of time (default: the log's)");
    OptionalText until =
        flags.value("--until", "TIME", "The end of that span (default: the last seal)");
    Text output =
        flags.text("-o,--output", "FILE", "Where to write it, or - for standard output", required);
    Toggle force = flags.toggle("--force", "Replace FILE if it exists");

    [[nodiscard]] Exit run() const override {
        if (!lines && !since && !until) wrong_usage("give --lines, or else --since and --until");
        if (lines && files.size() > 1)
            wrong_usage("--lines needs just one file, whose lines it counts");
        lines ? extract_lines(parse_lines(*lines)) : extract_span();
        return Exit::done;
    }

private:
    /// `what` are the arguments of `fsig::extract_log` that come before the output.
    template <class... What>
    [[nodiscard]] fsig::Extraction extract(const What&... what) const {
        if (output == standard_stream)
            check_destination(output, force, fsig::FileKind::log_excerpt);
        return with_progress([&] {
            return output == standard_stream
                       ? fsig::extract_log(what..., print_or_fail)
                       : fsig::extract_log(what..., output, overwrite_if(force));
        });
    }

    void announce(const std::string& summary) const {
        output == standard_stream ? complain("note: the excerpt has {}", summary)
                                  : say("{}: has {}", output, summary);
    }

    void extract_span() const {
        const fsig::Time first = since ? parse_time("--since", *since) : fsig::Time();
        const fsig::Time last = until ? parse_time("--until", *until) : fsig::max_time;
        const fsig::Extraction made =
            extract(std::vector<std::filesystem::path>(files.begin(), files.end()), first, last);
        const auto& complete = made.complete;
        announce(fmt::format(
            "seals {} to {}, with {} from {}{}", made.first.value, made.last.value,
            fsig::counted(made.bytes, "byte"), fsig::counted(made.files.size(), "file"),
            complete
                ? "; by the writer's clock, it discloses all that was logged " + text_of(*complete)
                : ""));
        if (!complete)
            return complain(
                "warning: the writer's clock jumped, or it was killed, so the excerpt can't show "
                "that it has the "
                "whole span");
        if (since && complete->after >= first)
            complain(
                "warning: these files reach back only to {}, so the span's start is not in the "
                "excerpt",
                fsig::to_text(*complete->after));
        if (until && complete->before <= last)
            complain(
                "warning: these files are sealed only up to {}, so the span's end is not in the "
                "excerpt",
                fsig::to_text(complete->before));
    }

    void extract_lines(fsig::LineRange wanted) const {
        const fsig::Extraction made = extract(std::filesystem::path(files[0]), wanted);
        announce(fmt::format("{} of {}, in seals {} to {}; {}", text_of(wanted), files[0],
                             made.first.value, made.last.value, disclosure_of(made, wanted)));
        if (made.starts_mid_line && made.lines.first == wanted.first)
            complain("warning: line 1 starts in the file before this one, so only its end is here");
        if (made.start_unproven)
            complain(
                "warning: the excerpt can't show that line 1 is whole, since the file before this "
                "one is empty, or its seals are not beside this one");
        if (made.ends_mid_line && made.lines.last == wanted.last)
            complain("warning: line {} is unfinished, or only its start is sealed", wanted.last);
    }
};

}  // namespace

const CommandEntry log_extract_command = entry_for<LogExtract>();

}  // namespace cli
