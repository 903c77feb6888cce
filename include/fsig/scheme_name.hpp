#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fsig/export.h"
#include "fsig/parameters.hpp"
#include "fsig/scheme.hpp"

/// Schemes by name. A name is an expression such as "hw-ro", "mmm(ed25519)" or
/// "product(hw-std(8),isum(10,ecdsa-p256))", which the API, the command and the files all spell
/// alike. docs/schemes.md lists them.
///
/// Errors: `invalid_argument` for a name that is wrong, that could be forged at its sizes, or whose
///         signatures could pass `max_signature_bytes`.
namespace fsig {

inline constexpr std::size_t max_scheme_name_bytes = 256;
inline constexpr unsigned max_scheme_name_depth = 16;
inline constexpr std::size_t max_signature_bytes = std::size_t{512} << 10;

/// A scheme with no HW scheme in it.
[[nodiscard]] FSIG_API SchemePtr make_scheme(std::string_view name);

/// Any scheme. Those of HW in it share these parameters.
[[nodiscard]] FSIG_API SchemePtr make_scheme(std::string_view name, const Parameters& parameters);

/// A scheme that can verify and use keys, but fails when it has to make a key of an HW scheme.
[[nodiscard]] FSIG_API SchemePtr make_scheme(std::string_view name, const Domain& domain);

/// When a scheme's keys need the whole parameters.
enum class ParameterUse { never, at_keygen, for_life };

[[nodiscard]] FSIG_API ParameterUse parameter_use(std::string_view name);

/// The scheme as it would be after a setup of these sizes, to ask its name, size, weakness and
/// estimate without running one. It can't make HW keys.
[[nodiscard]] FSIG_API SchemePtr preview_scheme(std::string_view name, const Profile& profile,
                                                PeriodCount periods);

/// One line of a list of schemes.
struct SchemeListing {
    /// Such as "hw-ro" or "isum(d,A)". A lower-case letter stands for a number, and a capital for a
    /// scheme.
    std::string usage;
    std::string summary;  ///< empty for a scheme that the program registered
};

/// Everything that a name can use: the built-in schemes, and then those that the program
/// registered.
[[nodiscard]] FSIG_API std::vector<SchemeListing> list_schemes();

/// Makes `scheme->name()` stand for `scheme` in every name, for the life of the process.
///
/// The name must start with a lower-case letter, and have only lower-case letters, digits and
/// hyphens. It must not be registered already, or be a name that release 1.0 had built in. If a
/// later release builds in a scheme with the same name, your scheme still wins inside your program.
FSIG_API void register_scheme(SchemePtr scheme);

/// The arguments in a name's brackets. Each list keeps the order in which they were written.
struct SchemeArguments {
    std::vector<std::uint64_t> numbers;
    std::vector<SchemePtr> parts;
};

using SchemeFactory = std::function<SchemePtr(const SchemeArguments&)>;

/// Registers a scheme that takes arguments, such as a composition of your own. `usage` has one
/// letter for each argument, as in "both(A,B)" or "chain(n,A)". The rules of `register_scheme`
/// apply to the word before the brackets. examples/own_composition.cpp shows a whole one.
///
/// `make` is called, on any thread, each time that a name uses the word. The result's `name()` must
/// be the word followed by the numbers and the parts' names, with no spaces, as in
/// "chain(3,ed25519)".
///
/// Warning: names also come from strangers' public keys. `make` should be quick, and should throw
/// an
///          `Error` with `invalid_argument` for arguments that are too large.
FSIG_API void register_scheme_family(std::string_view usage, SchemeFactory make);

}  // namespace fsig
