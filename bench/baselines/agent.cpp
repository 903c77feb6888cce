#include "bench/baselines/served.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

/// Its periods are a day long, so that no request moves it and the disk's time is left out.
fsig::Signer open_new_key(const Scratch& folder, const std::string& scheme,
                          const fsig::Parameters& parameters) {
    const fsig::Schedule daily{fsig::now(), std::chrono::days(1)};
    fsig::generate_key_files(folder.path / "k.key", folder.path / "k.pub", parameters,
                             {.scheme = scheme,
                              .allow_weak = true,
                              .settings = {.schedule = daily, .no_ratchet = true}});
    return fsig::Signer::open(folder.path / "k.key");
}

/// An agent in a process of its own, which writes its log to a file.
std::shared_ptr<ServerProcess> start_agent(const std::string& scheme,
                                           const fsig::Parameters& parameters) {
    return std::make_shared<ServerProcess>([&](const ServerProcess& own) {
        const auto log = std::make_shared<std::ofstream>(own.folder.path / "log");
        return std::make_shared<fsig::Agent>(
            open_new_key(own.folder, scheme, parameters), own.socket(),
            fsig::AgentOptions{
                .log = [log](const std::string& line) { (*log << line << '\n').flush(); }});
    });
}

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
        const auto agent = start_agent(scheme, parameters);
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
    const auto agent = start_agent("hw-ro", parameters);
    const fsig::PublicKey key = fsig::AgentClient(agent->socket()).public_key();
    long early = 0;
    for (std::size_t done = 1; done <= requests; ++done) {
        require(!fsig::AgentClient(agent->socket(), key).sign(message).raw.empty());
        if (done == requests / 100) early = agent->resident_kib();
    }
    return fmt::format(
        "The agent's resident memory was {} KiB after {} requests, and {} KiB after {}, each on a "
        "new connection.",
        early, requests / 100, agent->resident_kib(), requests);
}

}  // namespace bench
