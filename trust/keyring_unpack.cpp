#include "fsig/files.hpp"
#include "fsig/keyring.hpp"
#include "src/fail.hpp"
#include "src/os/staged_file.hpp"
#include "src/secret/random.hpp"
#include "trust/keyring_contents.hpp"
#include "trust/policy.hpp"

namespace fsig {

using namespace detail;

void unpack_keyring(const Keyring& keyring, const Path& folder) {
    if (!keyring.policy()) fail(Errc::invalid_argument, "the keyring has no policy");
    const Keyring whole = keyring.whole();
    static_cast<void>(encode_contents(whole));  // It refuses a name that would leave the folder.
    const Path target = folder.has_filename() ? folder : folder.parent_path();
    if (name_is_taken(target))
        fail(Errc::storage, "{}: already exists; name a new folder", target.string());
    check_folder_writable(target, "create it");

    std::map<std::string, std::string> files{{std::string(policy_file_name), policy_text(whole)}};
    for (const auto& [name, key] : whole.keys()) files[name + ".pub"] = to_text(key);
    for (const Revocation& each : whole.revocations())
        files[whole.find(each.fingerprint)->name + ".revoked"] += to_text(each);

    // A folder that lacked some of its files would be a keyring that trusts too much.
    std::array<std::uint8_t, 8> tag{};
    fill_random(tag);
    const Path staged = folder_of(target) / (".fsig-" + to_hex(tag));
    std::error_code ignored;
    try {
        for (const auto& [name, text] : files) {
            create_directories((staged / name).parent_path(), ignored);
            StagedFile::open_to_all(staged / name, bytes_of(text)).commit(false);
        }
        rename_file(staged, target, false);
    } catch (...) {
        remove_all(staged, ignored);
        throw;
    }
    sync_folder_of(target);
}

}  // namespace fsig
