#include "keys/store/key_holder.hpp"

#include "src/fail.hpp"

namespace fsig::detail {

void KeyHolder::check_usable() const {
    if (process_ != this_process()) {
        fail(Errc::key_in_use,
             "{}: this signer was inherited across fork, and only the parent process may use it",
             name_);
    }
}

const SecretKey& KeyHolder::secret_key() const {
    fail(Errc::wrong_use, "{}: the secret key cannot be exported from this signer", name_);
}

void KeyHolder::set_passphrase(const std::optional<Passphrase>& /*passphrase*/) {
    fail(Errc::wrong_use, "{}: this signer has no key file, so it cannot set a passphrase", name_);
}

Bytes KeyHolder::sign_seal(ByteView /*statement*/, const SealEncoder& /*encode*/) {
    fail(Errc::wrong_use, "{}: this signer cannot seal a log", name_);
}

ByteView KeyHolder::last_seal() const {
    fail(Errc::wrong_use, "{}: this signer cannot seal a log", name_);
}

}  // namespace fsig::detail
