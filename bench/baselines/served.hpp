#pragma once

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "bench/baselines/contest.hpp"

/// What the contests of servers share.
namespace bench {

/// A temporary folder.
struct Scratch {
    std::filesystem::path path;

    Scratch() {
        std::string name = std::filesystem::temp_directory_path() / "fsig-XXXXXX";
        require(mkdtemp(name.data()) != nullptr);
        path = name;
    }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() {
        std::error_code ignored;
        std::filesystem::remove_all(path, ignored);
    }
};

/// A server in a process and a folder of its own.
class ServerProcess {
public:
    /// `start` runs in that process, and returns what must be kept for it to go on serving.
    explicit ServerProcess(const std::function<std::shared_ptr<void>(const ServerProcess&)>& start)
        : child_(fork()) {
        require(child_ >= 0);
        if (child_ == 0) serve(start);
        while (!std::filesystem::exists(folder.path / "ready")) {
            require(waitpid(child_, nullptr, WNOHANG) == 0);
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
    }
    ServerProcess(const ServerProcess&) = delete;
    ServerProcess& operator=(const ServerProcess&) = delete;
    ~ServerProcess() {
        kill(child_, SIGKILL);
        waitpid(child_, nullptr, 0);
    }

    [[nodiscard]] std::filesystem::path socket() const { return folder.path / "socket"; }

    [[nodiscard]] long resident_kib() const {
        long all = 0;
        long resident = 0;
        require(!!(std::ifstream(fmt::format("/proc/{}/statm", child_)) >> all >> resident));
        return resident * sysconf(_SC_PAGESIZE) / 1024;
    }

    Scratch folder;

private:
    [[noreturn]] void serve(
        const std::function<std::shared_ptr<void>(const ServerProcess&)>& start) const noexcept {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        fsig::set_threads(1);
        [[maybe_unused]] const std::shared_ptr<void> kept = start(*this);
        std::ofstream(folder.path / "ready").flush();
        for (;;) pause();
    }

    pid_t child_;
};

}  // namespace bench
