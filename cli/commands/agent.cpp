#include <pthread.h>

#include <csignal>

#include "cli/commands/all.hpp"
#include "cli/shared/files.hpp"
#include "cli/shared/key_flags.hpp"
#include "cli/shared/key_messages.hpp"
#include "cli/shared/new_key_flags.hpp"
#include "cli/shared/notify.hpp"

namespace cli {

namespace {

struct Agent final : Command {
    std::string socket;
    KeyFlags key;
    std::vector<std::string> namespaces;
    std::optional<std::string> periods_per_minute;
    std::optional<std::string> idle_time;
    bool yes = false;
    bool ephemeral = false;
    std::string name;
    NewKeyFlags new_key;
    bool no_passphrase = false;
    bool force = false;

    [[nodiscard]] Help help() const override {
        return {
            "agent", "Hold a key, update it on time, and sign for clients on a socket",
            R"(  fsig agent -k ci.key --socket ci.sock --allow-namespace release --allow-namespace git
  fsig agent --ephemeral -o ci --socket ci.sock --every 1h      writes only ci.pub
  fsig sign --agent ci.sock app.tar --namespace release
  fsig inspect --agent ci.sock --max-lag 1      checks its health

It runs until SIGTERM, SIGINT or SIGHUP, and logs each signature and update on standard error.
A key that is bound to the clock is updated as each period ends; any other, after each request.
After a burst of up to 1,000 periods, it keeps to a pace at which the key lasts ten years. Requests
then share a period, or wait for their turn if the key signs only once in each.
Only this user and root can connect, and whoever connects can sign in the current period.)"};
    }

    void add_flags(FlagSet& flags) override {
        flags.value("--socket", "PATH", socket, "The Unix socket to create and listen on")
            .required();
        const DeclaredFlag stored = key.add_to(flags);
        flags.values("--allow-namespace", "TEXT", namespaces,
                     "Sign only for this namespace; may be repeated (default: for any)");
        flags.value("--periods-per-minute", "N", periods_per_minute,
                    "The pace of a key that has no clock (default: to last ten years)");
        flags.value("--idle-time", "DURATION", idle_time,
                    "Drop a client that is silent for this long (default: 10s)");
        flags.toggle("--yes", yes,
                     "At the start, trust the clock even if it is far ahead of the key");

        std::vector<DeclaredFlag> for_a_new_key{
            flags.toggle("--ephemeral", ephemeral,
                         "Make a key that exists only in memory, and ends with the agent"),
            flags.value("-o,--output", "NAME", name, "Write its public key to NAME.pub"),
            flags.toggle("--force", force, "Replace NAME.pub if it exists"),
            flags.toggle("--no-passphrase", no_passphrase,
                         "Has no effect, since the key has no file")};
        std::ranges::copy(new_key.add_to(flags), std::back_inserter(for_a_new_key));
        for (const DeclaredFlag flag : for_a_new_key) {
            flag.show_under("Ephemeral key");
            flag.excludes({stored});
        }
    }

    [[nodiscard]] Exit run() const override;
};

void check_memory_is_locked() {
    if (fsig::secret_memory_locked()) return;
    throw fsig::Error(fsig::Errc::storage,
                      "memory could not be locked, so an ephemeral key could reach the disk "
                      "through swap; raise `ulimit -l`");
}

/// Returns nothing if the parameters fail their checks.
std::optional<fsig::Signer> make_ephemeral_key(const Agent& command) {
    if (command.name.empty()) wrong_usage("--ephemeral needs -o NAME, for the public key NAME.pub");
    if (command.key.passphrase_file || command.key.ratchet)
        wrong_usage("an ephemeral key has no file, so it takes no --passphrase-file or --ratchet");
    std::optional<KeyPlan> plan = command.new_key.start_plan();
    if (!plan) return std::nullopt;
    const std::string file = key_files(command.name).second;
    fsig::check_output(file, overwrite_if(command.force), fsig::FileKind::public_key);
    if (!command.new_key.finish_plan(*plan, file, /*quiet=*/false)) return std::nullopt;
    plan->run_private_setup();

    // The plan has already refused a weak key, unless the user allowed one.
    fsig::Signer signer = with_progress([&] {
        return fsig::generate_signer(
            plan->parameters,
            {.scheme = command.new_key.scheme, .allow_weak = true, .settings = plan->settings});
    });
    check_memory_is_locked();
    return signer;
}

/// A key may outgrow the limit on locked memory as it moves, so each line is a chance to warn.
auto log_to_standard_error() {
    return [warned = !fsig::secret_memory_locked()](const std::string& line) mutable {
        if (!print_problem(line)) throw std::system_error(errno, std::generic_category());
        if (!fsig::secret_memory_locked() && !std::exchange(warned, true))
            complain("warning: some of the key's memory is not locked, so it may reach swap");
    };
}

/// The agent would do this by itself, but here a long move shows its progress and obeys Ctrl-C.
void catch_up_first(const std::string& name, fsig::Signer& signer, bool confirmed) {
    const fsig::Period from = signer.period();
    try {
        move_key(name, signer, [&] { signer.catch_up(fsig::Confirmed{confirmed}); });
    } catch (const fsig::Error& error) {
        // The agent stays up, and says why it cannot sign.
        if (error.code() != fsig::Errc::too_far && error.code() != fsig::Errc::clock_behind) throw;
    }
    if (signer.period() != from)
        complain("moved from period {} to period {}", from.value, signer.period().value);
}

/// An agent would keep an old copy locked, so that nothing could mend it.
void refuse_old_copy(const fsig::Signer& signer) try {
    signer.check_signable(1);
} catch (const fsig::Error& error) {
    if (error.code() == fsig::Errc::rolled_back) throw;
}

/// Serves until one of the `stops` comes, or the socket is lost for good.
Exit serve(const fsig::Agent& agent, const sigset_t& stops) {
    give_up_on_blocked_output(false);
    const timespec pause{0, 500'000'000};
    bool is_lost = false;
    while (!is_lost && sigtimedwait(&stops, nullptr, &pause) < 0)
        is_lost = agent.lost_socket().has_value();
    give_up_on_blocked_output(true);
    // A slow signature can hold up the stop, so a second signal ends it at once.
    pthread_sigmask(SIG_UNBLOCK, &stops, nullptr);
    return is_lost ? Exit::key_refuses : Exit::done;
}

Exit Agent::run() const {
    if (!ephemeral && key.file.empty()) wrong_usage("give either -k KEY or --ephemeral");
    fsig::AgentOptions options{.namespaces = namespaces};
    if (periods_per_minute)
        options.periods_per_minute =
            parse_small_number("--periods-per-minute", *periods_per_minute);
    if (idle_time) options.idle_time = parse_duration("--idle-time", *idle_time);
    fsig::Agent::check(socket, options);

    std::optional<fsig::Signer> signer = ephemeral ? make_ephemeral_key(*this) : key.open();
    if (!signer) return Exit::not_verified;
    // From here on the key is locked, so no warning may wait for ever for a reader.
    give_up_on_blocked_output(true);
    const std::string key_name = ephemeral ? "the ephemeral key" : key.file;
    catch_up_first(key_name, *signer, yes);
    refuse_old_copy(*signer);
    if (signer->manual()) {
        complain(
            "warning: {} is manual, so it never moves while the agent holds it, and its signatures "
            "have no forward security; `fsig update --automatic` changes that",
            key_name);
    }
    const fsig::PublicKey public_key = signer->public_key();
    const fsig::Period period = signer->period();
    warn_about_key(key_name, public_key, period, new_key.allow_weak);
    options.log = log_to_standard_error();
    const std::string public_file = ephemeral ? key_files(name).second : "";
    if (ephemeral) {
        options.before_listening = [&] {
            fsig::write_file(public_file, fsig::to_text(public_key), overwrite_if(force));
            announce_public_key(public_file, public_key);
        };
    }

    const sigset_t stops = block_signals({SIGTERM, SIGINT, SIGHUP});
    const Exit exit = [&] {
        const fsig::Agent agent(std::move(*signer), socket, options);
        agent.log(fmt::format("listening on {} with the key {}, in period {}", socket,
                              fsig::to_hex(public_key.fingerprint()), period.value));
        notify_ready();
        return serve(agent, stops);
    }();
    complain("stopped{}", ephemeral ? "; the key is erased" : "");
    return exit;
}

}  // namespace

std::unique_ptr<Command> make_agent() {
    return std::make_unique<Agent>();
}

}  // namespace cli
