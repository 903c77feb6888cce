#include "cli/git/protocol.hpp"

#include <sys/wait.h>

#include <array>
#include <cstdio>

namespace cli {

void StatusLines::print(std::string_view line) const {
    if (descriptor == 0) return;
    const std::string text = "[GNUPG:] " + escaped(line) + "\n";
    std::FILE* const stream = descriptor == 1 ? stdout : stderr;
    static_cast<void>(std::fwrite(text.data(), 1, text.size(), stream));
    static_cast<void>(std::fflush(stream));
}

std::optional<std::string> path_setting(const char* name) {
    const std::string command = fmt::format("git config --null --path --get {}", name);
    // NOLINTNEXTLINE(cert-env33-c,bugprone-command-processor): the command is all our own text
    std::FILE* const git = popen(command.c_str(), "r");
    std::array<char, 4096> value{};
    const std::size_t size = git == nullptr ? 0 : std::fread(value.data(), 1, value.size(), git);
    const int status = git == nullptr ? -1 : pclose(git);
    if (WIFEXITED(status) && WEXITSTATUS(status) == 1) return std::nullopt;
    if (status != 0 || size == 0 || value.at(size - 1) != 0)
        throw fsig::Error(fsig::Errc::storage,
                          fmt::format("`git config` could not give the setting {}", name));
    return value.data();
}

}  // namespace cli
