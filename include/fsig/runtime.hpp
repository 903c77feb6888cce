#pragma once

#include <string_view>
#include <vector>

#include "fsig/export.h"

/// Settings for the whole process. None changes a result.
namespace fsig {

[[nodiscard]] FSIG_API std::string_view version() noexcept;

/// The arithmetic back ends that this build can run on this CPU, slowest first, out of
/// "portable", "avx2" and "avx512-ifma".
[[nodiscard]] FSIG_API std::vector<std::string_view> available_backends();

/// The back end for objects made from now on. The default is the fastest available.
[[nodiscard]] FSIG_API std::string_view backend();

/// Errors: `unsupported` if `name` is not among `available_backends()`.
FSIG_API void set_backend(std::string_view name);

inline constexpr unsigned max_threads = 1024;

/// The most threads that one call uses, the caller's included.
[[nodiscard]] FSIG_API unsigned threads() noexcept;

/// 0 restores the default, which is one for each core that the process may run on.
/// Errors: `invalid_argument` above `max_threads`.
FSIG_API void set_threads(unsigned count);

/// Stops this process from dumping core, and its user's other processes from reading its memory.
/// `SecretBuffer`s are left out of dumps anyway, but a stack in mid-operation is not. Returns
/// whether the system agreed.
FSIG_API bool forbid_core_dumps() noexcept;

}  // namespace fsig
