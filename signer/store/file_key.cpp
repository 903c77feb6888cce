#include "signer/store/file_key.hpp"

#include "fsig/scheme_name.hpp"
#include "signer/formats/armor.hpp"
#include "signer/store/outputs.hpp"
#include "src/access.hpp"
#include "src/os/in_file.hpp"
#include "src/os/signals.hpp"
#include "src/secret/scrub.hpp"

namespace fsig::detail {
namespace {

/// Some other file gets the reader's verdict, and no lock file beside it.
Path if_secret_key(const Path& path) {
    if (std::error_code ignored;
        std::filesystem::is_regular_file(path, ignored) && !holds_secret_key(path)) {
        static_cast<void>(read_secret_key_info(path));
    }
    return path;
}

SecretKey load(const KeyHeader& header, ByteView secret) {
    const PublicKey& public_key = header.public_key;
    const SchemePtr scheme = header.embedded
                                 ? make_scheme(public_key.scheme()->name(), *header.embedded)
                                 : public_key.scheme();
    SecretKey key = SecretKey::load(scheme, public_key.raw(), header.period, secret);
    try {
        key.check();
    } catch (const Error& error) {
        // A key that this system can't use must still be erasable. All else checks it again.
        if (error.code() != Errc::unsupported) throw;
    }
    return key;
}

}  // namespace

HeldKey::HeldKey(const Path& path, const SignerOptions& options)
    : path_(path), file_(if_secret_key(path), KeyFile::Presence::required, options.lock_wait) {
    const ScrubOnExit scrub;
    SecretBuffer text = file_.read();
    try {
        in_file(path, [&] {
            unlock(StoredKey::decode(unarmor(std::move(text), Kind::secret_key).payload.view()),
                   options);
        });
    } catch (const Error& error) {
        if (error.code() != Errc::rolled_back) throw;
        throw Error(error.code(), error.what() + file_.advice_on_unfinished_change());
    }
    file_.erase_unfinished_change();
}

void HeldKey::unlock(const StoredKey& stored, const SignerOptions& options) {
    KeyHeader& header = header_.emplace(stored.header);
    Ratchet::Value value;
    if (header.ratchet) {
        if (options.ratchet) {
            const Path old = std::exchange(header.ratchet->path, absolute_path(*options.ratchet));
            if (std::error_code ignored;
                Ratchet::serves(old, header.public_key.fingerprint()) &&
                !std::filesystem::equivalent(old, *options.ratchet, ignored)) {
                fail(Errc::storage,
                     "{} is still its ratchet file, and would keep old copies alive; wipe one of "
                     "the two",
                     old.string());
            }
        }
        ratchet_.emplace(header.ratchet->path, header.public_key.fingerprint(), options.lock_wait);
        value = ratchet_->value_at(header.ratchet->position);
    } else if (options.ratchet) {
        fail(Errc::invalid_argument, "the key has no ratchet file; only keygen can give it one");
    }
    if (const auto& stretching = header.stretching) {
        if (!options.passphrase) fail(Errc::wrong_passphrase, "the key needs its passphrase");
        stretched_ = Access::stretched(*options.passphrase, stretching->cost, stretching->salt);
    }
    const SecretBuffer secret = stored.secret({stretched_.view(), value.secret.view()});
    // Only now is it known that the key file, which is durable, really is under this value.
    if (ratchet_) ratchet_->settle(value);
    const KeyBody body = KeyBody::decode(header, secret.view());
    key_ = load(header, body.raw);
    last_seal_ = SecretBuffer::copy_of(body.last_seal);
}

SecretKey& HeldKey::key() {
    if (process_ != this_process()) {
        fail(Errc::key_in_use, "{}: this signer was inherited across fork, and is the parent's",
             path_.string());
    }
    if (unfinished_ || key_->period() != header_->period) {
        fail(Errc::storage, "{}: an earlier change of the key failed; open it again",
             path_.string());
    }
    return *key_;
}

void HeldKey::save() {
    if (key_->period() != header_->period) commit(*header_, stretched_.view());
}

void HeldKey::save_with_seal(SecretBuffer seal) {
    last_seal_ = std::move(seal);
    commit(*header_, stretched_.view());
}

void HeldKey::save_under(const std::optional<Passphrase>& passphrase) {
    static_cast<void>(key());
    KeyHeader header = *header_;
    header.stretching.reset();
    SecretBuffer stretched;
    if (passphrase) {
        const Stretching& stretching = header.stretching.emplace(Stretching::choose(*passphrase));
        stretched = Access::stretched(*passphrase, stretching.cost, stretching.salt);
    }
    commit(std::move(header), stretched.view());
    stretched_ = std::move(stretched);
}

void HeldKey::commit(KeyHeader header, ByteView stretched) {
    const ScrubOnExit scrub;
    const DeferSignals until_the_old_key_is_gone;
    unfinished_ = true;
    header.period = key_->period();
    Ratchet::Value next;
    if (ratchet_) {
        ratchet_->check_in_place();
        next = ratchet_->value_at(header.ratchet->position).next();
        header.ratchet->position = next.position;
    }
    file_.replace(in_file(path_, [&] {
                      key_->check();
                      const SecretBuffer body =
                          KeyBody{key_->save().view(), last_seal_.view()}.encode(header);
                      return secret_key_text(header, body.view(), {stretched, next.secret.view()});
                  }).view());
    try {
        if (ratchet_) ratchet_->settle(next);
    } catch (const Error& error) {
        fail(error.code(), "{}: the key has changed, but old copies may still open: {}",
             path_.string(), error.what());
    }
    // Field by field, since callers hold references to the public key.
    header_->period = header.period;
    header_->stretching = header.stretching;
    header_->ratchet = std::move(header.ratchet);
    unfinished_ = false;
}

}  // namespace fsig::detail
