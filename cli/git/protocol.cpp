#include "cli/git/protocol.hpp"

#include <cstdio>

namespace cli {

void StatusLines::print(std::string_view line) const {
    if (descriptor == 0) return;
    const std::string text = "[GNUPG:] " + escaped(line) + "\n";
    std::FILE* const stream = descriptor == 1 ? stdout : stderr;
    static_cast<void>(std::fwrite(text.data(), 1, text.size(), stream));
    static_cast<void>(std::fflush(stream));
}

}  // namespace cli
