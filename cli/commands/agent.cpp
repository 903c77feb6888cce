#include <pthread.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "cli/commands/all.hpp"
#include "cli/shared/files.hpp"
#include "cli/shared/key_flags.hpp"
#include "cli/shared/key_messages.hpp"
#include "cli/shared/new_key_flags.hpp"

namespace cli {

namespace {

struct Agent final : Command {
    static constexpr Help help{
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

    Text socket =
        flags.text("--socket", "PATH", "The Unix socket to create and listen on", required);
    KeyFlags key = KeyFlags::add_to(flags);
    Texts namespaces =
        flags.values("--allow-namespace", "TEXT",
                     "Sign only for this namespace; may be repeated (default: for any)");
    OptionalText periods_per_minute =
        flags.value("--periods-per-minute", "N",
                    "The pace of a key that has no clock (default: to last ten years)");
    OptionalText idle_time = flags.value(
        "--idle-time", "DURATION", "Drop a client that is silent for this long (default: 10s)");
    Toggle yes =
        flags.toggle("--yes", "At the start, trust the clock even if it is far ahead of the key");
    Toggle ephemeral = flags.toggle(
        "--ephemeral", "Make a key that exists only in memory, and ends with the agent");
    Text name = flags.text("-o,--output", "NAME", "Write its public key to NAME.pub");
    Toggle force = flags.toggle("--force", "Replace NAME.pub if it exists");
    Toggle no_passphrase =
        flags.toggle("--no-passphrase", "Has no effect, since the key has no file");
    NewKeyFlags new_key{flags};

    Agent() { flags.group("--ephemeral", "--recovery", "Ephemeral key", {"--key"}); }

    [[nodiscard]] Exit run() const override;
};

fsig::Signer make_ephemeral_key(const Agent& command) {
    if (command.name.empty()) wrong_usage("--ephemeral needs -o NAME, for the public key NAME.pub");
    if (command.key.passphrase_file || command.key.ratchet)
        wrong_usage("an ephemeral key has no file, so it takes no --passphrase-file or --ratchet");
    KeyPlan plan = command.new_key.start_plan();
    const std::string file = key_files(command.name).second;
    fsig::check_output(file, overwrite_if(command.force), fsig::FileKind::public_key);
    command.new_key.finish_plan(plan, file, /*quiet=*/false);
    plan.run_private_setup();

    // The plan has already refused a weak key, unless the user allowed one.
    fsig::Signer signer = with_progress([&] {
        return fsig::generate_signer(
            plan.parameters,
            {.scheme = command.new_key.scheme, .allow_weak = true, .settings = plan.settings});
    });
    if (fsig::secret_memory_locked()) return signer;
    throw fsig::Error(fsig::Errc::storage,
                      "memory could not be locked, so an ephemeral key could reach the disk "
                      "through swap; raise `ulimit -l`");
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

/// Tells systemd that a service of `Type=notify` has started. Otherwise it does nothing.
/// This is the whole protocol of sd_notify(3). Linking libsystemd for it would slow every command's
/// start, and Debian has no static build of it.
void notify_ready() {
    const char* const setting = secure_getenv("NOTIFY_SOCKET");
    const std::string_view name = setting != nullptr ? setting : "";
    sockaddr_un address{AF_UNIX, {}};
    if (name.empty() || name.size() >= sizeof address.sun_path) return;
    name.copy(address.sun_path, name.size());
    if (name.front() == '@') address.sun_path[0] = '\0';  // an abstract name
    constexpr std::string_view message = "READY=1";
    const int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (sender < 0) return;
    sendto(sender, message.data(), message.size(), MSG_NOSIGNAL,
           reinterpret_cast<const sockaddr*>(&address),
           static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + name.size()));
    close(sender);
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

    fsig::Signer signer = ephemeral ? make_ephemeral_key(*this) : key.open();
    // From here on the key is locked, so no warning may wait for ever for a reader.
    give_up_on_blocked_output(true);
    const std::string key_name = ephemeral ? "the ephemeral key" : key.file;
    catch_up_first(key_name, signer, yes);
    refuse_old_copy(signer);
    if (signer.manual()) {
        complain(
            "warning: {} is manual, so it never moves while the agent holds it, and its signatures "
            "have no forward security; `fsig update --automatic` changes that",
            key_name);
    }
    const fsig::PublicKey public_key = signer.public_key();
    const fsig::Period period = signer.period();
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
        const fsig::Agent agent(std::move(signer), socket, options);
        agent.log(fmt::format("listening on {} with the key {}, in period {}", socket,
                              fsig::to_hex(public_key.fingerprint()), period.value));
        notify_ready();
        return serve(agent, stops);
    }();
    complain("stopped{}", ephemeral ? "; the key is erased" : "");
    return exit;
}

}  // namespace

const CommandEntry agent_command = entry_for<Agent>();

}  // namespace cli
