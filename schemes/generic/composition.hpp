#pragma once

#include <bit>
#include <limits>
#include <optional>
#include <string>

#include "schemes/base/own_scheme.hpp"
#include "src/encoding/codec.hpp"

/// Shared code for *compositions*: schemes that are built from other schemes, their *parts*.
namespace fsig::detail {

/// A count of periods is capped at this value.
inline constexpr std::uint64_t max_count = std::numeric_limits<std::uint64_t>::max();

[[nodiscard]] constexpr std::uint64_t capped_sum(std::uint64_t a, std::uint64_t b) {
    return a > max_count - b ? max_count : a + b;
}
[[nodiscard]] constexpr std::uint64_t capped_product(std::uint64_t a, std::uint64_t b) {
    return b != 0 && a > max_count / b ? max_count : a * b;
}
[[nodiscard]] constexpr std::uint64_t capped_power_of_two(unsigned exponent) {
    return exponent < 64 ? std::uint64_t{1} << exponent : max_count;
}

/// The index of the node `height` levels above a leaf, for a height up to 64.
[[nodiscard]] constexpr std::uint64_t ancestor(std::uint64_t leaf, unsigned height) {
    return height < 64 ? leaf >> height : 0;
}

/// The height of the highest nodes at which the paths of two different leaves differ.
[[nodiscard]] constexpr unsigned parting_height(std::uint64_t a, std::uint64_t b) {
    return static_cast<unsigned>(std::bit_width(a ^ b)) - 1;
}

/// The base class of compositions. It computes its properties once and stores them. Parts can be
/// shared, as in iprod, so asking them recursively could take exponential time.
class Composition : public OwnScheme {
public:
    struct Facts {
        std::string name;
        std::uint64_t periods;
        bool single_sign;
        std::optional<std::string> weakness;
        std::size_t public_key_bytes;
        Estimate estimate;
        double largest_secret_bytes;
        bool post_quantum = false;
    };

    explicit Composition(Facts facts) : facts_(std::move(facts)) {}

    [[nodiscard]] std::string name() const final { return facts_.name; }
    [[nodiscard]] PeriodCount periods() const final { return PeriodCount{facts_.periods}; }
    [[nodiscard]] bool single_sign() const final { return facts_.single_sign; }
    [[nodiscard]] std::optional<std::string> weakness() const final { return facts_.weakness; }
    [[nodiscard]] bool post_quantum() const final { return facts_.post_quantum; }
    [[nodiscard]] std::size_t public_key_bytes() const final { return facts_.public_key_bytes; }
    [[nodiscard]] Estimate estimate() const final { return facts_.estimate; }
    [[nodiscard]] double largest_secret_bytes() const final { return facts_.largest_secret_bytes; }

private:
    Facts facts_;
};

[[nodiscard]] std::optional<std::string> either_weakness(const Scheme& a, const Scheme& b);

/// Adds the `slow_steps` of a part whose period 0 is the whole key's period `start`, and that
/// period.
void add_slow_steps(std::vector<Period>& steps, const Scheme& part, std::uint64_t start,
                    Period last);

/// The `slow_steps` of a tree whose leaves are keys of `leaf`.
[[nodiscard]] std::vector<Period> slow_steps_of_tree(const Scheme& leaf, Period last);

/// The estimated time of `Part::derive`.
[[nodiscard]] inline double derive_seconds(const Scheme& scheme, Period period) {
    return scheme.estimate().keygen_seconds +
           (period.value == 0 ? 0 : scheme.move_seconds(Period{0}, period));
}

/// The most that `Part::write_secret` writes for a key of `scheme`.
[[nodiscard]] inline double largest_part_bytes(const Scheme& scheme) {
    return sizeof(std::uint32_t) + largest_secret_bytes_of(scheme);
}

/// Calls `Scheme::derive_public`, and adds its cost to the current `KeyWork`.
[[nodiscard]] inline Bytes derive_public_part(const Scheme& scheme, ByteView seed) {
    Bytes public_key = scheme.derive_public(seed);
    count_keys_made(scheme);
    return public_key;
}

/// A key of a part, with its public key and its period.
///
/// Unlike a single-sign `SecretKey`, a `Part` does not move on when it signs. So the key that
/// contains it can move in one step or not at all.
struct Part {
    Bytes public_key;
    Period period;
    std::unique_ptr<KeyState> secret;

    [[nodiscard]] static Part derive(const Scheme& scheme, ByteView seed, Period period,
                                     const Progress& progress);
    /// Reads a part's secret from `in`. If `public_key` is not given, the public key is read first.
    [[nodiscard]] static Part read(const Scheme& scheme, Period period, Reader& in,
                                   std::optional<ByteView> public_key = std::nullopt);
    void write_secret(SecretWriter& out) const { out.field(secret->save().view()); }

    /// Does nothing if the key is already in period `target`.
    void advance_to(Period target, const Progress& progress);

    /// Signs, and puts `suffix` after each signature.
    [[nodiscard]] std::vector<Bytes> sign(std::span<const ByteView> messages, ByteView randomness,
                                          ByteView suffix) const;

    /// Signs a message that the composition itself chose, such as a lower key's certificate. The
    /// signature's randomness is derived from `seed`.
    [[nodiscard]] Bytes certify(ByteView message, ByteView seed) const;
};

/// One link in a chain of signatures: a claim, and the public key to check it with. That key came
/// from the signature, so it may be any bytes of the right length.
struct Link {
    ByteView public_key;
    Claim claim;
};

/// A verifier for `public_key`, or null if that key is malformed.
[[nodiscard]] std::unique_ptr<VerifierState> verifier_or_null(const Scheme& scheme,
                                                              ByteView public_key);

/// Checks every link. A link whose public key is malformed fails.
[[nodiscard]] std::vector<bool> verify_links(const Scheme& scheme, std::span<const Link> links);

[[nodiscard]] inline bool verify_link(const Scheme& scheme, const Link& link) {
    return verify_links(scheme, {&link, 1}).front();
}

/// The element-wise AND of two lists.
[[nodiscard]] std::vector<bool> both(std::vector<bool> a, const std::vector<bool>& b);

/// The hashes of a Merkle tree's nodes. Each includes the node's role (leaf or inner) and position.
[[nodiscard]] Digest leaf_hash(std::uint64_t index, ByteView public_key);
[[nodiscard]] Digest node_hash(unsigned height, std::uint64_t index, ByteView left, ByteView right);

/// The root above the leaf with this index and public key, given its siblings from the bottom up.
[[nodiscard]] Digest root_from_path(std::uint64_t index, ByteView public_key, ByteView siblings);

}  // namespace fsig::detail
