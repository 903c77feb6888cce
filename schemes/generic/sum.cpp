#include <algorithm>
#include <array>

#include "schemes/generic/composition.hpp"
#include "schemes/generic/compositions.hpp"
#include "schemes/generic/seed_tree.hpp"

namespace fsig::detail {
namespace {

/// sum(A,B): a key of A and then a key of B, as the two leaves of a Merkle tree.
class Sum final : public Composition {
public:
    struct Place {
        std::size_t side;
        Period period;
    };

    Sum(SchemePtr a, SchemePtr b)
        : Composition({formatted("sum({},{})", a->name(), b->name()),
                       capped_sum(a->periods().value, b->periods().value),
                       a->single_sign() || b->single_sign(),
                       either_weakness(*a, *b),
                       sizeof(Digest),
                       {a->estimate().keygen_seconds + b->estimate().keygen_seconds,
                        std::max(largest_under(*a), largest_under(*b))},
                       std::max(largest_secret_with(*a), largest_secret_with(*b)),
                       a->post_quantum() && b->post_quantum()}),
          sides_{std::move(a), std::move(b)} {}

    [[nodiscard]] const Scheme& side(std::size_t which) const { return *sides_[which]; }

    [[nodiscard]] Place locate(Period period) const {
        const std::uint64_t a = side(0).periods().value;
        return period.value < a ? Place{0, period} : Place{1, Period{period.value - a}};
    }

    [[nodiscard]] std::size_t signature_bytes(Period period) const override {
        const auto [which, inner] = locate(period);
        return side(which).signature_bytes(inner) + side(which).public_key_bytes() + sizeof(Digest);
    }

    [[nodiscard]] double move_seconds(Period from, Period to) const override {
        const Place start = locate(from);
        const auto [which, inner] = locate(to);
        return which == start.side ? side(which).move_seconds(start.period, inner)
                                   : derive_seconds(side(which), inner);
    }

    [[nodiscard]] std::vector<Period> slow_steps(Period last) const override {
        std::vector<Period> steps;
        add_slow_steps(steps, side(0), 0, last);
        add_slow_steps(steps, side(1), side(0).periods().value, last);
        return steps;
    }

    [[nodiscard]] KeyPair derive(ByteView seed, const Progress& progress) const override;
    [[nodiscard]] Bytes derive_public(ByteView seed) const override;
    [[nodiscard]] std::unique_ptr<KeyState> load(ByteView public_key, Period period,
                                                 ByteView secret) const override;
    [[nodiscard]] std::unique_ptr<VerifierState> verifier(ByteView public_key) const override;

    [[nodiscard]] double bytes_saved_by_stopping(Period last) const override {
        if (last >= side(0).periods().end()) return 0;
        return largest_secret_bytes() - largest_secret_with(side(0)) +
               detail::bytes_saved_by_stopping(side(0), last);
    }

private:
    static double largest_under(const Scheme& side) {
        return side.estimate().largest_signature_bytes +
               static_cast<double>(side.public_key_bytes() + sizeof(Digest));
    }

    static double largest_secret_with(const Scheme& side) {
        return static_cast<double>(seed_bytes + sizeof(Digest) + side.public_key_bytes()) +
               largest_part_bytes(side);
    }

    std::array<SchemePtr, 2> sides_;
};

class SumKey final : public KeyState {
public:
    SumKey(const Sum& scheme, ByteView root, std::size_t side, SeedTree seeds,
           const Digest& sibling, Part part)
        : scheme_(scheme),
          root_(root.begin(), root.end()),
          side_(side),
          seeds_(std::move(seeds)),
          sibling_(sibling),
          part_(std::move(part)) {}

    std::vector<Bytes> sign(std::span<const ByteView> messages, ByteView randomness) override {
        return part_.sign(messages, randomness,
                          Writer().bytes(part_.public_key).bytes(sibling_).view());
    }

    void advance_to(Period target, const Progress& progress) override {
        const auto [side, inner] = scheme_.locate(target);
        if (side == side_) return part_.advance_to(inner, progress);

        Part part = Part::derive(scheme_.side(1), seeds_.seed_of(0, 1).view(), inner, progress);
        const Digest sibling = leaf_hash(0, part_.public_key);
        seeds_ = seeds_.after(1);  // the last step that can fail
        side_ = 1;
        sibling_ = sibling;
        part_ = std::move(part);
    }

    [[nodiscard]] bool matches_public_key() const override {
        return std::ranges::equal(root_from_path(side_, part_.public_key, sibling_), root_) &&
               part_.secret->matches_public_key();
    }

    [[nodiscard]] std::size_t cached_bytes() const override { return part_.secret->cached_bytes(); }

    [[nodiscard]] SecretBuffer save() const override {
        SecretWriter out;
        part_.write_secret(out.bytes(seeds_.saved()).bytes(sibling_).bytes(part_.public_key));
        return out.take();
    }

private:
    const Sum& scheme_;
    Bytes root_;
    std::size_t side_;
    SeedTree seeds_;
    Digest sibling_;
    Part part_;
};

class SumVerifier final : public VerifierState {
public:
    SumVerifier(const Sum& scheme, ByteView root)
        : scheme_(scheme), root_(root.begin(), root.end()) {}

    [[nodiscard]] std::vector<bool> verify(std::span<const Claim> claims) const override {
        std::vector<bool> good(claims.size());
        for (const std::size_t side : {0UL, 1UL}) {
            const Scheme& part = scheme_.side(side);
            std::vector<Link> links;
            std::vector<std::size_t> places;
            for (std::size_t i = 0; i < claims.size(); ++i) {
                const auto [which, inner] = scheme_.locate(claims[i].period);
                if (which != side) continue;
                Reader in(claims[i].signature);
                const ByteView own = in.bytes(part.signature_bytes(inner), "the signature");
                const ByteView key = in.bytes(part.public_key_bytes(), "the signature");
                good[i] = std::ranges::equal(
                    root_from_path(side, key, in.bytes(sizeof(Digest), "the signature")), root_);
                links.push_back({key, {inner, claims[i].message, own}});
                places.push_back(i);
            }
            const std::vector<bool> signed_by = verify_links(part, links);
            for (std::size_t j = 0; j < places.size(); ++j)
                good[places[j]] = good[places[j]] && signed_by[j];
        }
        return good;
    }

private:
    const Sum& scheme_;
    Bytes root_;
};

Scheme::KeyPair Sum::derive(ByteView seed, const Progress& progress) const {
    const SeedTree seeds(1, seed);
    Part part = Part::derive(side(0), seeds.seed_of(0, 0).view(), Period{0}, progress);
    const Digest sibling = leaf_hash(1, derive_public_part(side(1), seeds.seed_of(0, 1).view()));
    const Digest root = root_from_path(0, part.public_key, sibling);
    return {{root.begin(), root.end()},
            std::make_unique<SumKey>(*this, root, 0, seeds.after(0), sibling, std::move(part))};
}

Bytes Sum::derive_public(ByteView seed) const {
    const SeedTree seeds(1, seed);
    const auto key = [&](std::size_t which) {
        return derive_public_part(side(which), seeds.seed_of(0, which).view());
    };
    const Digest root = root_from_path(0, key(0), leaf_hash(1, key(1)));
    return {root.begin(), root.end()};
}

std::unique_ptr<KeyState> Sum::load(ByteView public_key, Period period, ByteView secret) const {
    const auto [which, inner] = locate(period);
    Reader in(secret);
    SeedTree seeds = SeedTree::read(1, which, in);
    const auto sibling = in.array<sizeof(Digest)>("the secret");
    Part part = Part::read(side(which), inner, in);
    in.finish();
    return std::make_unique<SumKey>(*this, public_key, which, std::move(seeds), sibling,
                                    std::move(part));
}

std::unique_ptr<VerifierState> Sum::verifier(ByteView public_key) const {
    return std::make_unique<SumVerifier>(*this, public_key);
}

}  // namespace

SchemePtr make_sum(SchemePtr a, SchemePtr b) {
    return std::make_shared<const Sum>(std::move(a), std::move(b));
}

}  // namespace fsig::detail
