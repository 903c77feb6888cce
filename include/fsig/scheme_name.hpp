#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fsig/export.h"
#include "fsig/parameters.hpp"
#include "fsig/scheme.hpp"

/// Makes schemes from their names, and lets a program register schemes of its own.
///
/// A name is an expression such as "hw-ro", "mmm(ed25519)" or
/// "product(hw-std(8),isum(10,ecdsa-p256))". The API, the `fsig` command and the files all spell
/// names in the same way, and docs/schemes.md lists them. The Hohenberger-Waters (HW) schemes,
/// whose names start with "hw-", need parameters; see fsig/parameters.hpp.
///
/// Errors: `invalid_argument` if a name is not valid, if the scheme's signatures could be forged at
///         the given sizes, or if they could be longer than `max_signature_bytes`.
namespace fsig {

/// The limits on a name's length, on how deeply it nests, and on the length of a signature.
inline constexpr std::size_t max_scheme_name_bytes = 256;
inline constexpr unsigned max_scheme_name_depth = 16;
inline constexpr std::size_t max_signature_bytes = std::size_t{512} << 10;

/// Returns the scheme called `name`, which must not contain an HW scheme.
[[nodiscard]] FSIG_API SchemePtr make_scheme(std::string_view name);

/// Returns the scheme called `name`, which may be any scheme. All the HW schemes in the name share
/// `parameters`.
[[nodiscard]] FSIG_API SchemePtr make_scheme(std::string_view name, const Parameters& parameters);

/// Returns the scheme called `name`, given only the domain of its parameters. The result can verify
/// signatures and use existing keys, but it fails whenever it has to generate a key of an HW
/// scheme.
[[nodiscard]] FSIG_API SchemePtr make_scheme(std::string_view name, const Domain& domain);

/// Says when a scheme's keys need the whole parameters, and not just the domain:
///
/// - `never`: the scheme contains no HW scheme.
/// - `at_keygen`: only while a key is being generated.
/// - `for_life`: also later, because a key generates new HW keys as it moves. The secret key file
///   then embeds the parameters.
enum class ParameterUse { never, at_keygen, for_life };

/// Returns when keys of the scheme called `name` need the whole parameters.
[[nodiscard]] FSIG_API ParameterUse parameter_use(std::string_view name);

/// Returns the scheme as it would be after a setup with these sizes, without running the setup. Use
/// the result to ask for the scheme's full name, sizes, weakness and estimate. It cannot generate
/// HW keys.
[[nodiscard]] FSIG_API SchemePtr preview_scheme(std::string_view name, const Profile& profile,
                                                PeriodCount periods);

/// One entry in the result of `list_schemes`.
struct SchemeListing {
    /// How to write the scheme's name, such as "hw-ro" or "isum(d,A)". In the brackets, a
    /// lower-case letter stands for a number, and a capital letter for a scheme.
    std::string usage;
    std::string summary;  ///< a short description; empty if the program registered the scheme
};

/// Lists every scheme that a name can use: first the built-in schemes, and then those that the
/// program has registered.
[[nodiscard]] FSIG_API std::vector<SchemeListing> list_schemes();

/// Registers `scheme` under `scheme->name()`, for the life of the process. That name can then be
/// used alone or inside other names. examples/own_leaf.cpp is a complete example.
///
/// The name must start with a lower-case letter, and have only lower-case letters, digits and
/// hyphens. It must not be built in or registered already. Start it with a word of your own, so
/// that no scheme that fsig adds later can take it.
FSIG_API void register_scheme(SchemePtr scheme);

/// The arguments in a name's brackets, split into numbers and schemes. Each list keeps the order in
/// which its arguments were written.
struct SchemeArguments {
    std::vector<std::uint64_t> numbers;
    std::vector<SchemePtr> parts;
};

/// Makes one scheme of a family from its arguments.
using SchemeFactory = std::function<SchemePtr(const SchemeArguments&)>;

/// Registers a *family*: a scheme that takes arguments, such as a composition of your own. `usage`
/// is a word followed by one letter for each argument, as in "both(A,B)" or "chain(n,A)". A
/// lower-case letter stands for a number, and a capital letter for a scheme. The word must follow
/// the rules of `register_scheme`. examples/own_composition.cpp is a complete example.
///
/// `make` is called each time that a name uses the word, and may be called on any thread. The
/// `name()` of the scheme that it returns must be the word followed by the numbers and the parts'
/// names, with no spaces, as in "chain(3,ed25519)".
///
/// If an argument is or contains an HW scheme, the secret key file embeds the parameters. fsig
/// cannot bound the size of a registered scheme's secret keys, so it cannot check in advance that a
/// key file will stay within its size limit.
///
/// Warning: names also come from strangers' public keys. So `make` should be quick, and should
///          throw an `Error` with `invalid_argument` for arguments that are too large.
FSIG_API void register_scheme_family(std::string_view usage, SchemeFactory make);

}  // namespace fsig
