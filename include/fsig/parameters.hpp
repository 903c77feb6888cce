#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "fsig/bytes.hpp"
#include "fsig/export.h"
#include "fsig/period.hpp"
#include "fsig/prime_hash.hpp"
#include "fsig/progress.hpp"

/// The public *parameters* that the Hohenberger-Waters (HW) schemes need. A one-time computation,
/// the *setup*, makes them, and any number of keys can then share them. They hold:
///
/// - T, the number of periods that each key has;
/// - N, an RSA modulus, and g, a number modulo N;
/// - K, the public key of the hash that assigns a prime to each period (see fsig/prime_hash.hpp);
/// - the *state*: powers of g, computed from N, g and K, from which keys are made.
///
/// All the types here are public data. They are immutable, cheap to copy, and safe to share between
/// threads.
namespace fsig {

namespace detail {
struct Access;
struct DomainData;
struct ParametersData;
}  // namespace detail

/// The sizes of the numbers in a setup. The default is the profile named "rsa3072".
struct FSIG_API Profile {
    static constexpr unsigned min_modulus_bits = 256;
    static constexpr unsigned max_modulus_bits = 8192;
    static constexpr unsigned min_challenge_bits = 16;

    /// The size of N. It must be even, unless N is supplied in `SetupOptions::modulus`.
    unsigned modulus_bits = 3072;
    /// The size of each period's prime, from `PrimeHash::min_bits` to `PrimeHash::max_bits`. It is
    /// at most 512 and `modulus_bits / 2 - 2`, or else exactly `modulus_bits / 2 + 1`.
    unsigned prime_bits = 128;
    /// The size of the challenge (a hash value) in an "hw-ro" signature. It must be less than
    /// `prime_bits`.
    unsigned challenge_bits = 127;

    /// Returns the profile named "rsa3072", "rsa2048", "paper" or "theorem". The last has the long
    /// primes that the paper's proofs assume.
    /// Errors: `invalid_argument` for any other name.
    [[nodiscard]] static Profile named(std::string_view name);
    /// Returns the name that `named` takes for these sizes, or "custom" if they have none.
    [[nodiscard]] std::string_view name() const noexcept;

    /// Throws `invalid_argument` if a size is out of range.
    void check() const;
    /// Returns the reason why these sizes are too weak for keys with that many periods, or
    /// `nullopt` if they are strong enough.
    [[nodiscard]] std::optional<std::string> weakness(PeriodCount periods) const;

    friend bool operator==(const Profile&, const Profile&) = default;
};

/// The most periods that a setup can be asked for.
inline constexpr PeriodCount max_setup_periods{std::uint64_t{1} << 48};

/// Returns the number of periods that a setup really gives when it is asked for `wanted`. That
/// number is always two less than a power of two. If `wanted` is a power of two and at least 4, the
/// result is `wanted - 2`. Any other count is rounded up. For example, 1000 and 1024 both give
/// 1022, and 1023 gives 2046.
/// Errors: `invalid_argument` if `wanted` is 0, or more than `max_setup_periods` allows.
[[nodiscard]] FSIG_API PeriodCount setup_periods(PeriodCount wanted);

/// A *domain* is the part of the parameters that every key and every verifier needs: the sizes, T,
/// N and K. It leaves out g and the state.
class FSIG_API Domain {
public:
    /// Parses bytes that `encoding` returned.
    /// Errors: `malformed`.
    [[nodiscard]] static Domain decode(ByteView encoding);
    [[nodiscard]] ByteView encoding() const noexcept;

    [[nodiscard]] const Profile& profile() const noexcept;
    /// Returns T.
    [[nodiscard]] PeriodCount periods() const noexcept;
    /// Returns N, big-endian.
    [[nodiscard]] Bytes modulus() const;
    /// Returns the hash, keyed by K, that gives each period its prime.
    [[nodiscard]] const PrimeHash& prime_hash() const noexcept;
    /// Returns a hash that identifies the domain. The parameters and every key made from them have
    /// the same domain fingerprint. It does not cover the state, so it cannot show that a parameter
    /// file is genuine; use `Parameters::fingerprint` for that.
    [[nodiscard]] Digest fingerprint() const;

private:
    friend struct detail::Access;
    explicit Domain(std::shared_ptr<const detail::DomainData> data) : data_(std::move(data)) {}

    std::shared_ptr<const detail::DomainData> data_;
};

struct SetupOptions;  // in fsig/setup.hpp

/// Says where N came from. This is only a claim by whoever made the parameters.
enum class Origin : std::uint8_t {
    own_modulus,    ///< the setup generated N, and then erased its factors
    given_modulus,  ///< the setup was given N, and never had its factors
};

/// The whole result of a setup: a domain, and the state from which any number of people can make
/// keys in that domain. The state is that of an RSA sequencer; see fsig/sequencer.hpp.
class FSIG_API Parameters {
public:
    /// Runs a setup on all threads. Its time is linear in the number of periods, and its memory use
    /// is constant. fsig/setup.hpp describes the options.
    ///
    /// Warning: whoever learns the factors of N can forge signatures for every key made from the
    ///          result. The factors exist only during this call, and only in secret memory.
    /// Errors: `invalid_argument`; `weak`; `internal` if the search for primes fails a spot check;
    ///         `unsound` if a given modulus is bad or the double check fails; `storage` or
    ///         `malformed` if the setup checkpoint (the folder of finished work) cannot be used.
    [[nodiscard]] static Parameters generate(const SetupOptions& options);

    /// Parses bytes that `encode` returned. It makes only the checks that are cheap; `audit`, in
    /// fsig/setup.hpp, makes the rest.
    /// Errors: `malformed`, `unsupported`, `unsound`.
    [[nodiscard]] static Parameters decode(ByteView encoding);
    [[nodiscard]] Bytes encode() const;

    /// Returns the hash of the whole encoding. A publisher announces it, so that users can tell
    /// that they have the right parameters; see `KeygenOptions::fingerprint`.
    [[nodiscard]] Digest fingerprint() const;

    [[nodiscard]] const Domain& domain() const noexcept;
    [[nodiscard]] Origin origin() const noexcept;
    /// Returns g, big-endian.
    [[nodiscard]] Bytes generator() const;

private:
    friend struct detail::Access;
    explicit Parameters(std::shared_ptr<const detail::ParametersData> data)
        : data_(std::move(data)) {}

    std::shared_ptr<const detail::ParametersData> data_;
};

}  // namespace fsig
