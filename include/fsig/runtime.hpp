#pragma once

#include <string_view>
#include <vector>

#include "fsig/export.h"

/// Settings that apply to the whole process. None of them changes the result of any computation.
namespace fsig {

/// Returns the library's version number.
[[nodiscard]] FSIG_API std::string_view version() noexcept;

/// Returns the names of the *back ends* (implementations of the big-number arithmetic) that this
/// build can run on this CPU, slowest first. The possible names are "portable", "avx2" and
/// "avx512-ifma".
[[nodiscard]] FSIG_API std::vector<std::string_view> available_backends();

/// Returns the back end that objects made from now on will use. The default is the fastest
/// available.
[[nodiscard]] FSIG_API std::string_view backend();

/// Chooses the back end for objects made from now on.
/// Errors: `unsupported` if `name` is not among `available_backends()`.
FSIG_API void set_backend(std::string_view name);

inline constexpr unsigned max_threads = 1024;

/// Returns the most threads that one call will use, counting the caller's own thread.
[[nodiscard]] FSIG_API unsigned threads() noexcept;

/// Sets the most threads that one call will use. A count of 0 restores the default, which is one
/// thread for each core that the process may run on.
/// Errors: `invalid_argument` if `count` exceeds `max_threads`.
FSIG_API void set_threads(unsigned count);

/// Stops this process from dumping core, and stops other processes of the same user from reading
/// its memory. Returns whether the system accepted the request. `SecretBuffer`s are left out of
/// core dumps anyway, but the stack is not, and it can hold secrets during an operation.
FSIG_API bool forbid_core_dumps() noexcept;

}  // namespace fsig
