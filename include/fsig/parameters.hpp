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

/// The global setup of the Hohenberger-Waters schemes, and what comes of it. All of these types
/// are public data: immutable, cheap to copy and safe to share between threads.
namespace fsig {

namespace detail {
struct Access;
struct DomainData;
struct ParametersData;
}  // namespace detail

/// The sizes of a setup. The default is "rsa3072".
struct FSIG_API Profile {
    static constexpr unsigned min_modulus_bits = 256;
    static constexpr unsigned max_modulus_bits = 8192;
    static constexpr unsigned min_challenge_bits = 16;

    unsigned modulus_bits = 3072;   ///< even, unless the modulus is given
    unsigned prime_bits = 128;      ///< within `PrimeHash`'s range
    unsigned challenge_bits = 127;  ///< fewer than `prime_bits`

    /// "rsa3072", "rsa2048" or "paper". Errors: `invalid_argument`.
    [[nodiscard]] static Profile named(std::string_view name);
    /// One of those, or "custom".
    [[nodiscard]] std::string_view name() const noexcept;

    /// Errors: `invalid_argument` if a size is out of range.
    void check() const;
    /// Why these sizes are unfit for keys of that many periods, if they are.
    [[nodiscard]] std::optional<std::string> weakness(PeriodCount periods) const;

    friend bool operator==(const Profile&, const Profile&) = default;
};

inline constexpr PeriodCount max_setup_periods{std::uint64_t{1} << 48};

/// The periods that a setup gives when asked for `wanted`: always two short of a power of two.
/// A power of two from 4 up loses those two; any other count is rounded up.
/// Errors: `invalid_argument` for 0 or more than `max_setup_periods`.
[[nodiscard]] FSIG_API PeriodCount setup_periods(PeriodCount wanted);

/// The part of the parameters that every key and every verifier needs: the sizes, T, N and K.
class FSIG_API Domain {
public:
    /// Errors: `malformed`.
    [[nodiscard]] static Domain decode(ByteView encoding);
    [[nodiscard]] ByteView encoding() const noexcept;

    [[nodiscard]] const Profile& profile() const noexcept;
    [[nodiscard]] PeriodCount periods() const noexcept;
    /// N, big-endian.
    [[nodiscard]] Bytes modulus() const;
    [[nodiscard]] const PrimeHash& prime_hash() const noexcept;
    /// The same in the parameters and in every key made from them. It does not cover their state,
    /// so it can't vouch for a parameter file.
    [[nodiscard]] Digest fingerprint() const;

private:
    friend struct detail::Access;
    explicit Domain(std::shared_ptr<const detail::DomainData> data) : data_(std::move(data)) {}

    std::shared_ptr<const detail::DomainData> data_;
};

struct SetupOptions;  // in fsig/setup.hpp

/// Where N came from. It is only the maker's claim.
enum class Origin : std::uint8_t {
    own_modulus,    ///< the setup made it, and erased its factors
    given_modulus,  ///< the setup never had its factors
};

/// A domain, and the sequencer state from which any number of people can make keys in it.
class FSIG_API Parameters {
public:
    /// Runs a setup on all threads, in time linear in the periods and in constant memory.
    ///
    /// Warning: whoever learns the factors of N can forge for every key made from the result.
    ///          They exist only in secret memory during this call.
    /// Errors: `invalid_argument`; `weak`; `internal` if the search fails a spot check; `unsound`
    /// for a bad modulus or a failed double check; `storage` and `malformed` for the checkpoint.
    [[nodiscard]] static Parameters generate(const SetupOptions& options);

    /// Checks all that is cheap to check; for the rest there is `audit`.
    /// Errors: `malformed`, `unsupported`, `unsound`.
    [[nodiscard]] static Parameters decode(ByteView encoding);
    [[nodiscard]] Bytes encode() const;

    /// The hash of the whole encoding, to compare with the publisher's before making a key.
    /// Warning: someone who can edit parameters can make keys from them lose forward security.
    [[nodiscard]] Digest fingerprint() const;

    [[nodiscard]] const Domain& domain() const noexcept;
    [[nodiscard]] Origin origin() const noexcept;
    /// g, big-endian.
    [[nodiscard]] Bytes generator() const;

private:
    friend struct detail::Access;
    explicit Parameters(std::shared_ptr<const detail::ParametersData> data)
        : data_(std::move(data)) {}

    std::shared_ptr<const detail::ParametersData> data_;
};

}  // namespace fsig
