#include "cli/terminal/report.hpp"

#include <poll.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdio>

#include "cli/terminal/key_arguments.hpp"
#include "fsig/bytes.hpp"

namespace terminal {
namespace {

std::atomic<bool> gives_up = false;
std::atomic<bool> has_given_up = false;

bool takes_more(std::FILE* stream) {
    pollfd waiting{fileno(stream), POLLOUT, 0};
    for (int ready = 0; (ready = poll(&waiting, 1, has_given_up ? 0 : 1000)) <= 0;) {
        if (ready < 0 && errno != EINTR) break;
        if (ready < 0 || !gives_up) continue;
        has_given_up = true;
        errno = ETIMEDOUT;
        return false;
    }
    return true;
}

bool write_to(std::FILE* stream, std::string_view text) {
    // A pipe that is ready takes this much without blocking.
    for (; !text.empty(); text.remove_prefix(std::min<std::size_t>(text.size(), PIPE_BUF))) {
        const std::size_t size = std::min<std::size_t>(text.size(), PIPE_BUF);
        // A failure also stays in the stream's error flag, which main looks at.
        if (!takes_more(stream) || std::fwrite(text.data(), 1, size, stream) != size ||
            std::fflush(stream) != 0)
            return false;
    }
    return true;
}

}  // namespace

void give_up_on_blocked_output(bool give_up) {
    has_given_up = false;
    gives_up = give_up;
}

void print_line(std::string_view line) {
    write_to(stdout, escaped(screened(line)) + "\n");
}

bool print_problem(std::string_view line) {
    const std::string text = std::string(program_name) + ": " + escaped(screened(line)) + "\n";
    if (copy_of_problems != nullptr) write_to(copy_of_problems, text);
    return write_to(stderr, text);
}

bool print_verbatim(std::string_view text) {
    return write_to(stdout, text);
}

}  // namespace terminal
