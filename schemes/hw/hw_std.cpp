#include "schemes/hw/hw_std.hpp"

#include <deque>

#include "schemes/hw/batches.hpp"
#include "schemes/hw/secret_key.hpp"
#include "src/arith/powers.hpp"
#include "src/hash/hash.hpp"
#include "src/hash/kdf.hpp"
#include "src/secret/declassify.hpp"

namespace fsig::detail {
namespace {

constexpr std::size_t digest_bits = 256;
/// The least lambda - ell that counts as strong. The simulation in HW's security proof fails with
/// probability 2^(ell - lambda) for each signature.
constexpr std::size_t least_strong_margin_bits = 80;

/// HW's sizes, with f(lambda) = 2^ell. A key's components are those of U_0, U_1 to U_k, and U~.
struct Sizes {
    std::size_t k;
    std::size_t ell;
    std::size_t lambda;
    PublicInteger max_sigma2;  ///< 2^lambda - f(lambda)

    Sizes(const Profile& profile, std::uint64_t chunks)
        : k(chunks), lambda(profile.prime_bits - 1) {
        if (k == 0 || digest_bits % k != 0) {
            fail(Errc::invalid_argument, "hw-std({}): k must divide {}", k, digest_bits);
        }
        ell = digest_bits / k;
        // If a chunk could be as large as a prime e, the signatures for chunks m and m + e would
        // differ by a public factor, so anyone could turn one into the other.
        if (ell >= lambda) {
            fail(Errc::invalid_argument,
                 "hw-std({}) can be forged with {}-bit primes: its {}-bit chunks need primes of at "
                 "least {} bits",
                 k, profile.prime_bits, ell, ell + 2);
        }
        max_sigma2 = (PublicInteger(1) << lambda) - (PublicInteger(1) << ell);
    }

    [[nodiscard]] std::size_t tilde() const { return k + 1; }

    [[nodiscard]] bool in_range_var(LimbView sigma2) const {
        return integer_from_var(sigma2) <= max_sigma2;
    }

    /// m_1 to m_k, from the digest's first bits to its last.
    [[nodiscard]] Numbers chunks(const Digest& digest) const {
        std::array<Limb, limbs_for(digest_bits)> whole{};
        from_big_endian(whole, digest);
        Numbers m(k, limbs_for(ell), Secrecy::open);
        for (std::size_t j = 0; j < k; ++j) {
            const std::size_t start = digest_bits - (j + 1) * ell;
            for (std::size_t i = 0; i < m.width(); ++i)
                m[j][i] = whole[start / 64 + i] >> start % 64;
            keep_low_bits(m[j], ell);
        }
        return m;
    }
};

/// The paper's M.
Digest message_digest(const Digest& key_id, Period period, ByteView message) {
    return sha256(
        {Writer().field("fsig hw-std message v1").bytes(key_id).u64(period.value).view(), message});
}

class StdKey final : public HwKey {
public:
    StdKey(const HwScheme& scheme, const Sizes& sizes, HwPublicKey public_key, SequencerState state)
        : HwKey(scheme, std::move(public_key), std::move(state)), sizes_(sizes) {}

    /// sigma_1 = s_0 * s~^r * (product of s_j^m_j), and sigma_2 = r.
    std::vector<Bytes> sign(std::span<const ByteView> messages, ByteView randomness) override {
        const Digest digest = message_digest(key_id(), period(), messages.front());
        HwSignatures out = scheme().blank_signatures(1);
        // sigma_1 is secret until the key has moved to its next period.
        out.sigma1 = scheme().modulus().residues(1, Secrecy::secret);
        choose_r(out.sigma2[0], digest, randomness);

        const Numbers m = sizes_.chunks(digest);
        std::vector<Factor> factors{{root(0), exponent_one}, {root(sizes_.tilde()), out.sigma2[0]}};
        for (std::size_t j = 0; j < sizes_.k; ++j) factors.push_back({root(j + 1), m[j]});
        product_of_powers(scheme().modulus(), out.sigma1[0], factors);
        return scheme().encode(out);
    }

private:
    /// Chooses r uniformly from 0 to `max_sigma2`, by rejection sampling.
    void choose_r(LimbSpan r, const Digest& digest, ByteView randomness) const {
        const SecretBuffer secret = root_bytes();
        Bytes drawn(bytes_for(sizes_.lambda));
        std::uint32_t attempt = 0;
        do {
            kdf(drawn, "fsig hw-std nonce v1",
                {secret.view(), randomness, digest, Writer().u32(attempt++).view()});
            declassify(drawn);  // r is published, and a rejected draw is an unrelated hash value.
            from_big_endian(r, drawn);
            keep_low_bits(r, sizes_.lambda);
        } while (!sizes_.in_range_var(r));
    }

    const Sizes& sizes_;
};

class StdVerifier final : public HwVerifier {
public:
    StdVerifier(const HwScheme& scheme, const Sizes& sizes, ByteView encoding)
        : HwVerifier(scheme, encoding), sizes_(sizes) {
        for (std::size_t j = 1; j <= sizes.tilde(); ++j) {
            inverses_.emplace_back(scheme.modulus(), public_key().inverses[j],
                                   j == sizes.tilde() ? sizes.lambda : sizes.ell, Secrecy::open);
        }
    }

private:
    /// HW's equation with all but U_0 on the left, where one run of squarings serves every power:
    /// sigma_1^e / (U~^sigma_2 * product of U_j^m_j) = U_0.
    [[nodiscard]] std::vector<bool> check(std::span<const Parsed> claims) const override {
        std::vector<std::shared_ptr<const Comb>> combs;
        for (const FixedBase& inverse : inverses_) combs.push_back(inverse.comb_for(claims.size()));

        std::vector<Numbers> chunks;
        std::vector<Factor> factors;
        for (const Parsed& claim : claims) {
            const Numbers& m = chunks.emplace_back(
                sizes_.chunks(message_digest(public_key().id, claim.period, claim.message)));
            factors.push_back({claim.sigma1, claim.prime});
            for (std::size_t j = 0; j <= sizes_.k; ++j) {
                factors.push_back(
                    {inverses_[j].base(), j < sizes_.k ? m[j] : claim.sigma2, combs[j].get()});
            }
        }
        Numbers left = scheme().modulus().residues(claims.size(), Secrecy::open);
        products_of_powers(scheme().modulus(), left.spans(), factors, Secrecy::open);

        // Without the range check, (sigma_1 * U~, sigma_2 + e) would be a second signature.
        std::vector<bool> good;
        for (std::size_t i = 0; i < claims.size(); ++i) {
            good.push_back(sizes_.in_range_var(claims[i].sigma2) &&
                           equal(left[i], public_key().elements[0]));
        }
        return good;
    }

    const Sizes& sizes_;
    std::deque<FixedBase> inverses_;  // of U_1 to U_k, then of U~
};

class HwStd final : public HwScheme {
public:
    HwStd(HwSetting setting, const Sizes& sizes)
        : HwScheme(std::move(setting), sizes.k + 2, sizes.lambda), sizes_(sizes) {}

    [[nodiscard]] std::string name() const override { return formatted("hw-std({})", sizes_.k); }
    [[nodiscard]] bool single_sign() const override { return true; }
    [[nodiscard]] std::optional<std::string> weakness() const override {
        if (auto weakness = domain().profile.weakness(periods())) return weakness;
        const std::size_t margin = sizes_.lambda - sizes_.ell;
        if (margin >= least_strong_margin_bits) return std::nullopt;
        return formatted("{} with {}-bit primes leaves a margin of {} bits, fewer than {}", name(),
                         domain().profile.prime_bits, margin, least_strong_margin_bits);
    }
    [[nodiscard]] std::unique_ptr<VerifierState> verifier(ByteView public_key) const override {
        return std::make_unique<StdVerifier>(*this, sizes_, public_key);
    }

private:
    [[nodiscard]] std::unique_ptr<KeyState> make_key(HwPublicKey public_key,
                                                     SequencerState state) const override {
        return std::make_unique<StdKey>(*this, sizes_, std::move(public_key), std::move(state));
    }

    Sizes sizes_;
};

}  // namespace

SchemePtr make_hw_std(HwSetting setting, std::uint64_t k) {
    const Sizes sizes(setting.domain.profile(), k);
    return std::make_shared<const HwStd>(std::move(setting), sizes);
}

}  // namespace fsig::detail
