#include "cli/terminal/report.hpp"

#include <poll.h>
#include <utf8proc.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdio>

#include "cli/terminal/key_arguments.hpp"
#include "fsig/bytes.hpp"

namespace terminal {
namespace {

/// Whether a reader could miss this character, or take it for a plain space, or whether it could
/// move the text around it.
bool is_deceptive(utf8proc_int32_t code) {
    const utf8proc_property_t& property = *utf8proc_get_property(code);
    switch (property.category) {
    case UTF8PROC_CATEGORY_CC:  // controls
    case UTF8PROC_CATEGORY_CF:  // formatting
    case UTF8PROC_CATEGORY_CN:  // unassigned
    case UTF8PROC_CATEGORY_CO:  // for private use
    case UTF8PROC_CATEGORY_ZL:  // the line separator
    case UTF8PROC_CATEGORY_ZP:  // the paragraph separator
    case UTF8PROC_CATEGORY_ZS:  // spaces
        return code != ' ';
    default:
        return property.ignorable != 0;
    }
}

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

std::string escaped(std::string_view text) {
    std::string out;
    while (!text.empty()) {
        utf8proc_int32_t code = 0;  // negative for a byte that starts no character
        const utf8proc_ssize_t length =
            utf8proc_iterate(fsig::bytes_of(text).data(), std::ssize(text), &code);
        const std::string_view bytes =
            text.substr(0, length > 0 ? static_cast<std::size_t>(length) : 1);
        if (const auto at = std::string_view("\\\n\r\t").find(text[0]); at != std::string::npos) {
            out += {'\\', std::string_view("\\nrt")[at]};
        } else if (code >= 0 && !is_deceptive(code)) {
            out += bytes;
        } else if (bytes.size() == 1) {
            out += fmt::format("\\x{:02x}", fsig::bytes_of(bytes)[0]);
        } else {
            out += fmt::format("\\u{{{:x}}}", code);
        }
        text.remove_prefix(bytes.size());
    }
    return out;
}

bool is_utf_8(std::string_view text) {
    return utf8proc_decompose(fsig::bytes_of(text).data(), std::ssize(text), nullptr, 0,
                              UTF8PROC_STABLE) >= 0;
}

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
