#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "bench/baselines/contest.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

/// A temporary folder.
struct Scratch {
    fs::path path;

    Scratch() {
        std::string name = fs::temp_directory_path() / "fsig-XXXXXX";
        require(mkdtemp(name.data()) != nullptr);
        path = name;
    }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() {
        std::error_code ignored;
        fs::remove_all(path, ignored);
    }
};

/// Its periods are a day long, so that no request moves it and the disk's time is left out.
fsig::Signer open_new_key(const Scratch& folder, const std::string& scheme,
                          const fsig::Parameters& parameters) {
    const fsig::Schedule daily{fsig::now(), std::chrono::days(1)};
    fsig::generate_key_files(
        folder.path / "k.key", folder.path / "k.pub", parameters,
        {.scheme = scheme, .allow_weak = true, .settings = {.schedule = daily}});
    return fsig::Signer::open(folder.path / "k.key");
}

/// An agent in a process of its own, which writes its log to a file.
class AgentProcess {
public:
    AgentProcess(const std::string& scheme, const fsig::Parameters& parameters) : child_(fork()) {
        require(child_ >= 0);
        if (child_ == 0) serve(scheme, parameters);
        while (!fs::exists(folder_.path / "ready")) {
            require(waitpid(child_, nullptr, WNOHANG) == 0);
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
    }
    AgentProcess(const AgentProcess&) = delete;
    AgentProcess& operator=(const AgentProcess&) = delete;
    ~AgentProcess() {
        kill(child_, SIGKILL);
        waitpid(child_, nullptr, 0);
    }

    [[nodiscard]] fs::path socket() const { return folder_.path / "socket"; }

    [[nodiscard]] long resident_kib() const {
        long all = 0;
        long resident = 0;
        require(!!(std::ifstream(fmt::format("/proc/{}/statm", child_)) >> all >> resident));
        return resident * sysconf(_SC_PAGESIZE) / 1024;
    }

private:
    [[noreturn]] void serve(const std::string& scheme,
                            const fsig::Parameters& parameters) const noexcept {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        fsig::set_threads(1);
        std::ofstream log(folder_.path / "log");
        const fsig::Agent agent(
            open_new_key(folder_, scheme, parameters), socket(),
            {.log = [&](const std::string& line) { log << line << '\n'
                                                       << std::flush; }});
        std::ofstream(folder_.path / "ready").flush();
        for (;;) pause();
    }

    Scratch folder_;
    pid_t child_;
};

Contest request_contest(const std::string& scheme, const fsig::Parameters& parameters,
                        bool reconnect) {
    const auto in_library = [=] {
        const auto folder = std::make_shared<Scratch>();
        const auto signer =
            std::make_shared<fsig::Signer>(open_new_key(*folder, scheme, parameters));
        return Entrant{[folder, signer,
                        verifier = fsig::Verifier(signer->public_key(), {.allow_weak = true})] {
            require(verifier.verify(message, signer->sign(message)).good());
        }};
    };
    const auto by_agent = [=] {
        const auto agent = std::make_shared<AgentProcess>(scheme, parameters);
        const auto kept = std::make_shared<fsig::AgentClient>(agent->socket());
        return Entrant{[=, key = kept->public_key()] {
            if (reconnect) *kept = fsig::AgentClient(agent->socket(), key);
            require(!kept->sign(message).raw.empty());
        }};
    };
    Contest contest{"agent request, " + scheme + (reconnect ? ", new connection" : ""),
                    "sign and verify in the library", 0, in_library, by_agent};
    contest.most_added_seconds = 0.2e-3;
    return contest;
}

/// HW keys take the longest to load. Making so many would take minutes, so these share one secret,
/// and differ in their start time.
Contest keyring_contest(const fsig::Parameters& parameters, std::size_t size) {
    const auto folder = std::make_shared<Scratch>();
    const fsig::Bytes raw =
        fsig::SecretKey::generate(fsig::make_scheme("hw-ro", parameters)).public_key();
    for (std::size_t i = 0; i < size; ++i) {
        const fsig::Schedule schedule{fsig::Time(fsig::Duration(i)), std::chrono::days(1)};
        std::ofstream(folder->path / fmt::format("{}.pub", i))
            << fsig::to_text(fsig::PublicKey("hw-ro", parameters.domain(), raw, schedule));
    }
    const auto hash_files = [folder] {
        for (const auto& file : fs::directory_iterator(folder->path))
            static_cast<void>(fsig::hash_file(file));
    };
    const auto load = [folder, size] {
        const fsig::Keyring ring = fsig::Keyring::read(folder->path);
        require(ring.keys().size() == size &&
                fsig::Verifier(ring, {.allow_weak = true}).find(ring.keys()[0].key.fingerprint()) !=
                    nullptr);
    };
    return {.name = fmt::format("keyring of {} hw-ro keys", size),
            .baseline_name = "hashing its files",
            .most = 0,
            .baseline = [=] { return Entrant{hash_files}; },
            .ours = [=] { return Entrant{load}; },
            .most_rounds = 5,
            .most_on_two_threads = 0};
}

}  // namespace

Contests agent_contests(const fsig::Parameters& parameters, std::size_t keyring_size) {
    Contests contests;
    for (const char* scheme : {"hw-ro", "mmm(ed25519)"}) {
        for (const bool reconnect : {false, true})
            contests.push_back(request_contest(scheme, parameters, reconnect));
    }
    contests.push_back(keyring_contest(parameters, keyring_size));
    return contests;
}

std::string agent_memory_after(const fsig::Parameters& parameters, std::size_t requests) {
    const AgentProcess agent("hw-ro", parameters);
    const fsig::PublicKey key = fsig::AgentClient(agent.socket()).public_key();
    long early = 0;
    for (std::size_t done = 1; done <= requests; ++done) {
        require(!fsig::AgentClient(agent.socket(), key).sign(message).raw.empty());
        if (done == requests / 100) early = agent.resident_kib();
    }
    return fmt::format(
        "The agent's resident memory was {} KiB after {} requests, and {} KiB after {}, each on a "
        "new connection.",
        early, requests / 100, agent.resident_kib(), requests);
}

}  // namespace bench
