#include "cli/commands/all.hpp"
#include "cli/shared/describe.hpp"
#include "cli/shared/key_flags.hpp"
#include "cli/shared/key_messages.hpp"

namespace cli {
namespace {

struct ChangeRatchet final : Command {
    static constexpr Help help{
        "ratchet", "Choose what stops old copies of a key from opening",
        R"(  fsig ratchet -k alice.key --tpm         binds the key to this machine's TPM
  fsig ratchet -k alice.key --file /mnt/token/alice
  fsig ratchet -k alice.key --remove      before the key moves to another machine
  fsig ratchet --list                     shows the keys that are bound here
  fsig ratchet --drop "$fingerprint"      erases the ratchet of a key that you have deleted

A ratchet is a secret that encrypts the key file, and is replaced whenever the key changes.)"};

    KeyFlags key = KeyFlags::add_to(flags);
    Toggle tpm = flags.toggle("--tpm", "Keep the key's ratchet under this machine's TPM");
    OptionalText file = flags.value("--file", "PATH", "Keep it in a new ratchet file");
    Toggle remove =
        flags.toggle("--remove", "Give the key no ratchet, so that a copy opens anywhere");
    Toggle list = flags.toggle("--list", "Show this user's store, and the keys in it",
                               {.excludes = {"--key"}});
    OptionalText drop = flags.value(
        "--drop", "NAME",
        "Erase a deleted key's ratchet, by its fingerprint, or a store that is empty or dead",
        {.excludes = {"--key"}});
    Toggle force = flags.toggle("--force", "Drop a whole store, although its keys are then lost");
    Toggle json = flags.json();

    [[nodiscard]] Exit run() const override;
};

void list_ratchets(bool json) {
    const std::vector<fsig::StoreStatus> stores = fsig::list_stores();
    Json all = Json::array();
    for (const auto& [name, status, keys] : stores) {
        Json& fields = all.emplace_back(Json{{"name", name}});
        fields.update(description_of(status));
        fields["keys"] = Json::array();
        for (const fsig::BoundKey& key : keys) {
            fields["keys"].push_back({{"fingerprint", fsig::to_hex(key.fingerprint)},
                                      {"file", key.file.string()},
                                      {"is_there", key.is_there}});
        }
        if (json) continue;
        say("store {}{}", name, status.file.empty() ? "" : ", in " + status.file.string());
        if (status.problem) say("  problem: {}", *status.problem);
        if (status.old_copies_dead_since) {
            say("  copies of it from before {} are dead{}",
                fsig::to_text(*status.old_copies_dead_since),
                status.step_put_off ? ", and later ones will be after the TPM's next step" : "");
        }
        for (const fsig::BoundKey& key : keys) {
            say("  {}  {}{}", fsig::to_hex(key.fingerprint), key.file.string(),
                key.is_there ? "" : "  (deleted or moved)");
        }
    }
    if (json) return print_json(all);
    if (stores.empty()) say("no key is bound to a TPM here");
}

void drop_ratchet(const ChangeRatchet& command) {
    const std::string& name = *command.drop;
    if (name.size() != sizeof(fsig::Digest)) {
        fsig::drop_bound_key(parse_digest("--drop", name), print_warning);
    } else if (command.force) {
        fsig::drop_store(name);
    } else {
        wrong_usage("dropping a store loses every key in it; give --force if you mean that");
    }
    command.json ? print_json({{"dropped", name}}) : say("{}: dropped", name);
}

void change_ratchet(const ChangeRatchet& command) {
    const std::string& file = command.key.file;
    if (file.empty()) wrong_usage("give the key with -k; see `fsig ratchet --help`");
    std::optional<std::filesystem::path> place;
    if (command.tpm) place = fsig::in_tpm;
    if (command.file) place = *command.file == fsig::in_tpm ? "./tpm" : *command.file;
    fsig::Signer signer = command.key.open();
    const bool had_one = fsig::read_secret_key_info(file).ratchet.has_value();
    signer.set_ratchet(place, print_warning);
    if (command.json) {
        print_json(description_of_key_file(file));
    } else if (place) {
        announce_ratchet(file);
    } else {
        say("{}: has no ratchet, so every copy that is made from now on will open", file);
    }
    if (place && !had_one) complain("note: copies of {} from before now still open", file);
    warn_if_memory_unlocked();
}

Exit ChangeRatchet::run() const {
    if (std::ranges::count(std::array{tpm, file.has_value(), remove, list, drop.has_value()},
                           true) != 1)
        wrong_usage(
            "give one of --tpm, --file, --remove, --list and --drop; see `fsig ratchet --help`");
    if (list) {
        list_ratchets(json);
    } else if (drop) {
        drop_ratchet(*this);
    } else {
        change_ratchet(*this);
    }
    return Exit::done;
}

}  // namespace

const CommandEntry ratchet_command = entry_for<ChangeRatchet>();

}  // namespace cli
