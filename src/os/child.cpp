#include "src/os/child.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "src/encoding/text.hpp"
#include "src/fail.hpp"

namespace fsig::detail {

Child::Child(std::vector<std::string> arguments, std::string_view input)
    : name_(arguments.at(0)), errors_(File::adopt(memfd_create("errors", MFD_CLOEXEC), name_)) {
    // The input and the errors are files in memory, so neither side can wait for the other on them.
    File given = File::adopt(memfd_create("input", MFD_CLOEXEC), name_);
    given.write_at(0, bytes_of(input));
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_on(name_, "run it");
    output_ = File::adopt(ends[0], name_);
    const File its_output = File::adopt(ends[1], name_);
    fcntl(ends[0], F_SETPIPE_SZ, 1 << 20);

    std::vector<char*> words;
    words.reserve(arguments.size() + 1);
    for (std::string& word : arguments) words.push_back(word.data());
    words.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, given.descriptor(), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, its_output.descriptor(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors_.descriptor(), STDERR_FILENO);
    const int problem = posix_spawnp(&process_, words[0], &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    errno = problem;
    if (problem != 0) fail_on(name_, "run it");
}

Child::~Child() {
    if (process_ == 0) return;
    kill(process_, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(process_, nullptr, 0));
}

bool Child::read_more() {
    buffer_.erase(0, std::exchange(used_, 0));
    std::array<std::uint8_t, 65536> block;
    const std::size_t count = output_.value().read_some(block);
    buffer_ += text_of(ByteView(block).first(count));
    return count != 0;
}

std::optional<std::string> Child::next(char end) {
    std::size_t at = 0;
    while ((at = buffer_.find(end, used_)) == std::string::npos) {
        if (!read_more()) return std::nullopt;
    }
    const std::size_t start = std::exchange(used_, at + 1);
    return buffer_.substr(start, at - start);
}

std::string Child::take(std::size_t count) {
    while (buffer_.size() - used_ < count && read_more()) {
    }
    std::string part = buffer_.substr(used_, count);
    used_ += part.size();
    return part;
}

int Child::finish(int most) {
    while (read_more()) used_ = buffer_.size();
    int status = 0;
    const pid_t process = std::exchange(process_, 0);
    if (TEMP_FAILURE_RETRY(waitpid(process, &status, 0)) < 0) fail_on(name_, "wait for it");
    if (WIFEXITED(status) && WEXITSTATUS(status) <= most) return WEXITSTATUS(status);
    fail(Errc::storage, "{} failed: {}", name_, complaint());
}

std::string Child::complaint() const {
    Bytes said(1000);
    said.resize(errors_.read_at(0, said));
    return std::string(trimmed(text_of(said).substr(0, text_of(said).find('\n'))));
}

}  // namespace fsig::detail
