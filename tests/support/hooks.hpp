#pragma once

#include <filesystem>
#include <functional>
#include <utility>

#include "fsig/bytes.hpp"

/// The test program is linked so that some of the library's calls pass through here.
namespace test::hooks {

struct DiskCall {
    enum class Kind { write, sync, rename, unlink };

    Kind kind;
    int descriptor = -1;  ///< of a write or a sync
    std::uint64_t offset = 0;
    fsig::ByteView data{};

    [[nodiscard]] std::filesystem::path path() const;
};

/// Sees each call first, and returns 0 to let it go ahead or an `errno` to fail it. While this is
/// set, a sync that goes ahead does nothing.
inline std::function<int(const DiskCall&)> disk;

/// Comes after this thread asks for a file's status, and takes the place of its sleeping.
inline thread_local std::function<void(bool is_sleep)> look_or_sleep;

/// What goes into BLAKE2b, and each digest that comes out.
inline std::function<void(fsig::ByteView)> hash_input, hash_output;
/// Each Ed25519 key that is made.
inline std::function<void()> ed25519_keygen;
/// What the system's generator gave.
inline std::function<void(fsig::ByteView)> randomness;

/// Sets a hook for one scope.
template <class Hook>
class Set {
public:
    Set(Hook& hook, std::type_identity_t<Hook> value) : hook_(hook) { hook = std::move(value); }
    Set(const Set&) = delete;
    Set& operator=(const Set&) = delete;
    ~Set() { hook_ = nullptr; }

private:
    Hook& hook_;
};

}  // namespace test::hooks
