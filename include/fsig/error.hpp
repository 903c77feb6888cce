#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "fsig/export.h"

namespace fsig {

/// Why a call failed. A signature that does not verify is a result, never an error.
enum class Errc {
    invalid_argument = 1,  ///< a mistake by the caller
    malformed,             ///< input that is damaged, or not what it should be
    unsupported,           ///< well-formed input that needs a newer fsig or another CPU
    too_large,             ///< input beyond a stated limit
    weak,                  ///< sizes too small for real use, and weak ones were not allowed
    storage,               ///< the system could not read or write a file
    exists,                ///< a file is in the way, and overwriting was not allowed
    key_spent,             ///< the key has too few periods left
    period_passed,         ///< the key has already left that period
    out_of_range,          ///< the key has no such period
    too_far,               ///< the move is so long that it needs to be confirmed
    key_in_use,            ///< another signer holds the key
    key_mismatch,          ///< the secret does not belong to the public key and period
    wrong_passphrase,      ///< or none, for a key that has one
    wrong_use,             ///< a key for a log was asked to sign files, or the other way round
    clock_behind,          ///< the key's period has not begun
    rolled_back,           ///< the key, its ratchet file or its log is older than the rest
    bad_revocation,        ///< forged, about another key, or beyond its signer's right
    unsound,               ///< parameters, or a modulus, that no good setup gives
    internal,              ///< a self-check or a library beneath us failed
};

/// The one exception that fsig throws, besides `std::bad_alloc` and whatever a callback throws.
///
/// `what()` names the cause and, where there is one, the file. It may quote untrusted bytes, so
/// escape it before showing it on a terminal. If it would quote something that
/// `looks_like_key_material`, it is `key_given_as_argument` instead.
class FSIG_API Error : public std::runtime_error {
public:
    Error(Errc code, const std::string& message) : std::runtime_error(message), code_(code) {}

    [[nodiscard]] Errc code() const noexcept { return code_; }

private:
    Errc code_;
};

/// Whether text that should be a name or a setting looks like a key's contents, in any common
/// encoding. Do not log such text. The name of a file that exists never counts.
[[nodiscard]] FSIG_API bool looks_like_key_material(std::string_view text);

inline constexpr const char* key_given_as_argument =
    "an argument looks like a key itself, so it is not shown; a file's name is wanted, not its "
    "contents. If it was a secret key, count that key as exposed now, and replace it";

/// Throws `error` again, with `subject` and a colon before its message.
[[noreturn]] FSIG_API void rethrow_with_context(std::string_view subject, const Error& error);

/// Runs `action`, and returns its result. If it throws an `Error`, the message gets `subject` in
/// front. For example, "the file is empty" becomes "alice.pub: the file is empty".
template <class Action>
auto with_context(std::string_view subject, Action action) {
    try {
        return action();
    } catch (const Error& error) {
        rethrow_with_context(subject, error);
    }
}

}  // namespace fsig
