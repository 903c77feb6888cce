#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "fsig/export.h"

/// How fsig reports failures: it throws an `Error`, which carries an `Errc` code. The "Errors:"
/// lines in the other headers list these codes.
namespace fsig {

/// Says why a call failed. A signature that does not verify is reported as a result, never as an
/// error.
enum class Errc {
    invalid_argument = 1,  ///< the caller made a mistake
    malformed,             ///< the input is damaged, or is not of the expected kind
    unsupported,           ///< the input is well-formed, but needs a newer fsig or another CPU
    too_large,             ///< the input exceeds a documented limit
    weak,                  ///< the sizes are too small for real use, and `allow_weak` was not set
    storage,               ///< the system could not read or write a file
    exists,                ///< the output file already exists, and overwriting was not allowed
    key_spent,             ///< the key has too few periods left
    period_passed,         ///< the key has already moved past the requested period
    out_of_range,          ///< the requested period is beyond the end of the key's life
    too_far,               ///< the key would move so far that a person should confirm it first
    key_in_use,            ///< another signer or process holds the key
    key_mismatch,          ///< the secret does not belong to this public key and period
    wrong_passphrase,      ///< the key has a passphrase, and a wrong one or none was given
    wrong_use,             ///< the key is not for this use, as when a log's key signs a file
    clock_behind,          ///< by the clock, the key's current period has not begun yet
    rolled_back,           ///< a key file, its ratchet file or its log is an old copy
    bad_revocation,        ///< a revocation is forged, unauthorised, or about another key
    unsound,               ///< the parameters or the modulus are wrong, or not those expected
    internal,              ///< a self-check failed, or a library that fsig uses failed
    unaudited,             ///< the parameters are unchecked, and an audit would take too long
    bad_keyring,           ///< a signed keyring is forged, has another pin, is old, or is a fork
};

/// The only exception that fsig throws, apart from `std::bad_alloc` and whatever your own callbacks
/// throw.
///
/// `what()` names the cause, and the file if one is involved. The message may quote untrusted
/// bytes, so escape it before showing it on a terminal. It leaves out any long text that names no
/// file, since that may be a key which was given in place of its file's name.
class FSIG_API Error : public std::runtime_error {
public:
    Error(Errc code, const std::string& message) : std::runtime_error(message), code_(code) {}

    [[nodiscard]] Errc code() const noexcept { return code_; }

private:
    Errc code_;
};

/// Throws a copy of `error` whose message starts with `subject` and a colon.
[[noreturn]] FSIG_API void rethrow_with_context(std::string_view subject, const Error& error);

/// Runs `action` and returns its result. If `action` throws an `Error`, the error is thrown again
/// with `subject` in front of its message. For example, "the file is empty" becomes "alice.pub: the
/// file is empty".
template <class Action>
auto with_context(std::string_view subject, Action action) {
    try {
        return action();
    } catch (const Error& error) {
        rethrow_with_context(subject, error);
    }
}

}  // namespace fsig
