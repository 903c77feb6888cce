#include "cli/terminal/progress_bar.hpp"
#include "src/messages.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace terminal {
namespace {

std::string describe(const fsig::ProgressReport& report, double seconds) {
    if (report.total == 0 && report.done == 0) return std::string(report.stage);
    if (report.total == 0) return fmt::format("{}: {} tried", report.stage, report.done);
    constexpr std::size_t width = 24;
    const double part = static_cast<double>(report.done) / static_cast<double>(report.total);
    std::string bar(std::min(width, static_cast<std::size_t>(part * width)), '#');
    bar.resize(width, '.');
    std::string line = fmt::format("{} [{}] {:.0f}%", report.stage, bar, std::floor(100 * part));
    if (part > 0 && seconds > 0.1) {
        line += fmt::format(", {} left",
                            fsig::describe_seconds(std::ceil(seconds * (1 - part) / part)));
    }
    return line;
}

/// A line that wrapped could not be drawn over, so it is cut to the terminal's width.
void draw(std::string_view line) {
    winsize size{};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
        line = line.substr(0, size.ws_col - 1U);
    }
    static_cast<void>(
        std::fprintf(stderr, "\r%.*s\x1b[K", static_cast<int>(line.size()), line.data()));
}

}  // namespace

ProgressBar::~ProgressBar() {
    if (drawn_) draw("");
}

void ProgressBar::hear(const fsig::ProgressReport& report) {
    stop_if_interrupted();
    const auto now = Clock::now();
    if (report.stage != stage_) {
        stage_ = report.stage;
        stage_began_ = now;
    }
    if (now < next_draw_) return;
    next_draw_ = now + std::chrono::milliseconds(100);
    if (isatty(STDERR_FILENO) == 0) return;
    draw(describe(report, std::chrono::duration<double>(now - stage_began_).count()));
    drawn_ = true;
}

}  // namespace terminal
