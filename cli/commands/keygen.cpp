#include "cli/commands/all.hpp"
#include "cli/shared/describe.hpp"
#include "cli/shared/files.hpp"
#include "cli/shared/key_flags.hpp"
#include "cli/shared/key_messages.hpp"
#include "cli/shared/new_key_flags.hpp"

namespace cli {
namespace {

/// A line for each scheme in the registry. Neighbours with the same summary share it.
std::string table_of_schemes() {
    const std::vector<fsig::SchemeListing> schemes = fsig::list_schemes();
    std::string table;
    for (auto next = schemes.begin(); next != schemes.end();) {
        const std::string& summary = next->summary;
        std::string names;
        for (; next != schemes.end() && next->summary == summary && names.size() < 24; ++next)
            names += next->usage + "  ";
        table += fmt::format("\n  {:<36}{}", names, summary);
    }
    return table;
}

struct Keygen final : Command {
    static constexpr Help help{"keygen", "Make a key pair, NAME.key and NAME.pub",
                               R"(  fsig keygen -o alice      takes a few seconds, and trusts nobody
  fsig keygen -o bob --params team.params --fingerprint "$published"
  fsig keygen -o web1 -o web2 -o web3 --params team.params      faster than one at a time
  fsig keygen -o quick --builtin --no-passphrase      instant, with the shortest signatures
  fsig keygen -o carol --scheme 'mmm(ed25519)'      takes no parameters
  fsig keygen -o dave --every 1d --ratchet /mnt/token/dave --recovery safe.pub

A key moves to its next period each time that it signs, unless it is made with --manual or --every.
It is bound to this machine's TPM if you can use one, so that old copies of it stop opening. Keys that
are made several at a time, or with --for-recovery or --keeper, are bound only with --ratchet tpm.

The Hohenberger-Waters (HW) schemes, such as hw-ro, make keys from parameters, which come from a
setup. By default, a private setup makes new parameters for these keys alone. Parameters from a file
are audited once, unless you made them or give their fingerprint. The built-in parameters have 2^16,
2^20 or 2^24 periods. Their modulus is the RSA-2048 challenge number, and whoever factors that one
number can forge for every key made from them, in every period.

Schemes, where A and B are any schemes, and d, k and n are numbers:)",
                               table_of_schemes};

    Texts names = flags.values("-o,--output", "NAME",
                               "Write NAME.key and NAME.pub; repeat it for more keys", required);
    NewKeyFlags new_key{flags};
    ProtectionFlags protection{flags};
    Toggle log = flags.toggle(
        "--log", "Make a key for `fsig log`, which seals one log and signs nothing else");
    Toggle keeper = flags.toggle(
        "--keeper",
        "Make a key for `fsig keyring publish`, which signs one keyring and nothing else");
    Toggle for_recovery = flags.toggle(
        "--for-recovery",
        "Make a key to name with --recovery, which is for backing up, and so is not bound");
    Toggle json = flags.json();
    Toggle force =
        flags.toggle("--force", "Replace the files if they exist, destroying the old key");

    /// What to call the keys in a message that is the same for all of them.
    [[nodiscard]] std::string each_key() const {
        return names.size() == 1 ? key_files(names[0]).first : "each new key";
    }

    [[nodiscard]] Exit run() const override;
};

void print_new_key(const std::string& name, const fsig::PublicKey& key) {
    announce_keys(name, key, fsig::Period{0});
    if (const auto& schedule = key.schedule()) {
        const auto end = schedule->start_of(key.scheme()->periods().end());
        say("{}: a period every {}, from {}{}", key_files(name).first,
            fsig::to_text(schedule->length), fsig::to_text(schedule->start),
            end ? " until " + fsig::to_text(*end) : "");
    }
}

Json new_key_as_json(const std::string& name, const std::optional<fsig::Parameters>& used) {
    const auto [secret_file, public_file] = key_files(name);
    Json fields{{"file", screened(secret_file)}, {"public_file", screened(public_file)}};
    fields.update(description_of_key_file(secret_file));
    fields["parameters"] = used ? Json(fsig::to_hex(used->fingerprint())) : Json();
    return fields;
}

/// Prints the commands that start one of the user-level systemd units for a clock-bound key. A
/// timer is simplest, but it has no passphrase, and fires only once a minute.
void print_how_to_keep_up(const std::string& file, const fsig::Schedule& schedule) {
    const std::string path = std::filesystem::absolute(file).lexically_normal();
    const std::string instance = fmt::format("$(systemd-escape --path {})", fsig::shell_word(path));
    if (fsig::read_secret_key_info(file).has_passphrase) {
        complain("  after each login, start its agent, and sign with --agent {}.sock:", file);
        complain(
            "  (umask 077; unit={}; systemd-ask-password > \"$XDG_RUNTIME_DIR/fsig-$unit.pass\" && "
            "systemctl --user start \"fsig-agent@$unit.service\")",
            instance);
    } else if (schedule.length < std::chrono::minutes(1)) {
        complain("  start its agent, and sign with --agent {}.sock:", file);
        complain("  systemctl --user enable --now \"fsig-agent@{}.service\"", instance);
    } else {
        complain("  systemctl --user enable --now \"fsig-update@{}.timer\"", instance);
    }
}

void warn_about_schedule(const Keygen& command, const std::vector<fsig::PublicKey>& keys) {
    const fsig::Schedule& schedule = *keys[0].schedule();
    const auto end = schedule.start_of(keys[0].scheme()->periods().end());
    complain(
        "note: a thief can sign for the key file's period and every later one, whatever the clock "
        "says, so something must run `fsig update` on {} every {}. With systemd:",
        command.each_key(), fsig::to_text(schedule.length));
    for (std::size_t i = 0; i < keys.size(); ++i)
        print_how_to_keep_up(key_files(command.names[i]).first, schedule);
    complain("  it stops when you log out, unless you have run `loginctl enable-linger`");
    if (end && *end <= fsig::now()) {
        complain("warning: by the clock, the key's last period is over");
    } else if (schedule.period_at(fsig::now()) > fsig::Period{1}) {
        complain(
            "warning: until its first update, which may need --yes, the key can sign for the past");
    }
}

/// `keys` are those of the command's first names.
void report_new_keys(const Keygen& command, const std::vector<fsig::PublicKey>& keys,
                     const std::optional<fsig::Parameters>& used) {
    const bool only_one = command.names.size() == 1;
    Json all = Json::array();
    for (std::size_t i = 0; i < keys.size(); ++i) {
        if (command.json) {
            all.push_back(new_key_as_json(command.names[i], used));
        } else {
            print_new_key(command.names[i], keys[i]);
        }
    }
    if (command.json) print_json(only_one ? all[0] : all);
    if (keys[0].schedule()) warn_about_schedule(command, keys);
    if (keys[0].scheme()->single_sign() &&
        !fsig::read_secret_key_info(key_files(command.names[0]).first).ratchet) {
        complain(
            "warning: {} may sign only once in a period. A backup that is restored on another "
            "machine will sign twice in one, which lets anyone forge signatures for that period. "
            "Never back it up, or make it with --ratchet, which refuses an old copy anywhere",
            command.each_key());
    }
}

Exit Keygen::run() const {
    KeyPlan plan = new_key.start_plan();
    std::vector<fsig::KeyFileNames> files;
    for (const std::string& name : names)
        files.push_back({key_files(name).first, key_files(name).second});
    fsig::check_many_key_outputs(files, overwrite_if(force), protection.ratchet);
    std::vector<std::string> warnings;
    plan.settings = {.ratchet = protection.ratchet,
                     .log = log,
                     .manual = protection.manual,
                     .keeper = keeper,
                     .for_recovery = for_recovery,
                     .no_ratchet = protection.no_ratchet,
                     .warn = [&](const std::string& warning) {
                         if (std::ranges::count(warnings, warning) == 0)
                             warnings.push_back(warning);
                     }};
    new_key.finish_plan(plan, each_key(), /*quiet=*/json);
    plan.settings.passphrase = protection.passphrase.choose(each_key());
    plan.run_private_setup();

    std::vector<fsig::PublicKey> keys;
    try {
        const HoldInterrupts so_that_secrets_are_wiped;
        showing_progress([&] {
            fsig::generate_many_key_files(
                files, plan.parameters,
                {new_key.scheme, new_key.allow_weak, overwrite_if(force), plan.settings},
                [&](const fsig::PublicKey& key) { keys.push_back(key); });
        });
    } catch (...) {
        if (!keys.empty()) report_new_keys(*this, keys, plan.parameters);
        throw;
    }
    report_new_keys(*this, keys, plan.parameters);
    std::ranges::for_each(warnings, print_warning);
    warn_if_memory_unlocked();
    return Exit::done;
}

}  // namespace

const CommandEntry keygen_command = entry_for<Keygen>();

}  // namespace cli
