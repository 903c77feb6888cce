#pragma once

#include "fsig/keyring.hpp"
#include "fsig/signer.hpp"

/// Publishes the versions of a signed keyring. docs/keyrings.md is the guide.
///
/// A *keeper's* key is made with `KeySettings::keeper`, and signs version n of one keyring in its
/// period n. It leaves that period once it has seen the finished version n, and a thief who steals
/// it later cannot make another. A copy of the newest finished file is kept beside the key, as
/// KEY.keyring, since a lost version could never be signed again.
namespace fsig {

struct PublishOptions {
    SignerOptions key{};
    /// The pin that the file must have. It is needed only if the key has no copy beside it, this
    /// user has not seen the keyring, and none of the folder's keepers has signed it.
    std::optional<Digest> pin{};
    /// Whether to accept a version that lifts a key's cutoff, or moves it later.
    bool allow_later_cutoffs = false;
    bool allow_weak = false;
    /// If true, nothing is signed or written, and only `Publication::changes` is set.
    bool dry_run = false;
};

struct Publication {
    enum class Step {
        finished,   ///< this signature finished a new version
        drafted,    ///< the draft needs more signatures
        caught_up,  ///< nothing was signed, and the key or the file was brought up to date
    };

    Step step = Step::caught_up;
    SignedKeyring file;                  ///< as it is now
    std::vector<std::string> changes{};  ///< of what was signed; see `changes_between`
    bool replaced_a_draft = false;       ///< which had other contents, or was too old
    /// The keepers who could have signed the newest version, and whose keys may still be able to.
    /// Each should call `catch_up_keeper`.
    std::vector<std::string> others{};
};

/// Signs the keyring in `folder` as the next version of `file`, or adds a signature to the draft
/// there if that has the same contents. A folder that has not changed gives a new version too,
/// which renews the expiry, unless the key or the file first has to catch up. So after a crash, the
/// same call completes the work. Errors: those of `Keyring::read` and `Signer::open`; `wrong_use`
/// if the key is not one of this
///         keyring's keepers; `rolled_back` if a newer version has been lost; `invalid_argument` if
///         the policy has no keepers, or lifts a cutoff.
FSIG_API Publication publish_keyring(const std::filesystem::path& folder,
                                     const std::filesystem::path& secret_file,
                                     const std::filesystem::path& file,
                                     const PublishOptions& options = {});

/// Moves a keeper's key past the newest version in `file`, and returns that version. It does not
/// change `file`. The errors are those of `publish_keyring`.
FSIG_API KeyringVersion catch_up_keeper(const std::filesystem::path& secret_file,
                                        const std::filesystem::path& file,
                                        const PublishOptions& options = {});

}  // namespace fsig
