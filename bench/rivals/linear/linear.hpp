#pragma once

#include "schemes/generic/composition.hpp"

/// The two schemes of Cronin et al.'s section 2.1, whose storage is linear in the number of
/// periods. Each has 2^d keys of a scheme A, and uses one after another. The periods of one such
/// key are an *epoch*.
namespace rivals::linear {

/// trivial(d,A). The public key is all the public keys, and the secret is all the secrets that
/// remain. An update only erases.
/// Errors: `invalid_argument`.
[[nodiscard]] fsig::SchemePtr make_trivial(std::uint64_t depth, const fsig::SchemePtr& a);

/// krawczyk(d,A). A master key of A certifies every epoch's key at keygen, and is then erased. The
/// epochs' seeds come from a one-way chain. The certificates need not be secret, but the signer
/// must store them, so they count as part of the secret key.
/// Errors: `invalid_argument`, also if a key of A cannot make 2^d signatures.
[[nodiscard]] fsig::SchemePtr make_krawczyk(std::uint64_t depth, const fsig::SchemePtr& a);

/// The limit on the size of a public key and of a secret key.
inline constexpr double max_key_bytes = 256 << 20;
inline constexpr unsigned max_depth = 20;

/// What the two schemes share.
class Linear : public fsig::detail::Composition {
public:
    struct Place {
        std::uint64_t epoch;
        fsig::Period period;  ///< within the epoch
    };

    /// The number of epochs.
    [[nodiscard]] static std::uint64_t checked_count(std::string_view word, std::uint64_t depth) {
        if (depth > max_depth)
            fsig::detail::fail(fsig::Errc::invalid_argument, "in {}(d,A), d is at most {}", word,
                               max_depth);
        return std::uint64_t{1} << depth;
    }

    Linear(Facts facts, fsig::SchemePtr a, std::uint64_t epochs)
        : Composition(like(*a, std::move(facts))), a_(std::move(a)), epochs_(epochs) {
        if (std::max(largest_secret_bytes(), static_cast<double>(public_key_bytes())) >
            max_key_bytes) {
            fsig::detail::fail(fsig::Errc::invalid_argument,
                               "a key of {} would have more than {} MiB", name(),
                               max_key_bytes / (1 << 20));
        }
    }

    [[nodiscard]] const Scheme& a() const { return *a_; }
    [[nodiscard]] std::uint64_t epochs() const { return epochs_; }

    [[nodiscard]] Place locate(fsig::Period period) const {
        const std::uint64_t each = a_->periods().value;
        return {period.value / each, fsig::Period{period.value % each}};
    }

    [[nodiscard]] std::vector<fsig::Period> slow_steps(fsig::Period last) const override {
        return fsig::detail::slow_steps_of_tree(*a_, last);
    }

private:
    static Facts like(const Scheme& a, Facts facts) {
        facts.post_quantum = a.post_quantum();
        return facts;
    }

    fsig::SchemePtr a_;
    std::uint64_t epochs_;
};

}  // namespace rivals::linear
