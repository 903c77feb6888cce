#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "fsig/bytes.hpp"
#include "fsig/export.h"
#include "fsig/parameters.hpp"
#include "fsig/prime_hash.hpp"
#include "fsig/progress.hpp"
#include "fsig/secret.hpp"

namespace fsig {

namespace detail {
struct SequencerState;
}  // namespace detail

/// The RSA sequencer of Hohenberger and Waters (their sections 4 and 5).
///
/// Given v and exponents e_i = H(i), it holds at index t the *root* v^(product of all e_i but e_t),
/// in a state of at most 2 lg T numbers. It does this for each of `len` values v at once. As in the
/// paper, indices run from 1 to T. Any N and H will work, but earlier roots are hard to recover
/// only if RSA is hard mod N and the exponents are coprime and above 1.
///
/// Integers are big-endian, of any length. Those mod N must be below it, and come back as long
/// as N. Every call is deterministic.
///
/// Errors: `invalid_argument` for anything outside these rules. No failed call changes the state.
/// Timing: depends on N's size, T, H and the indices; never on v, the state or a shift's exponents.
/// Threads: calls that change the state need exclusive access.
class FSIG_API Sequencer {
public:
    static constexpr std::size_t max_modulus_bits = 65536;
    static constexpr unsigned max_levels = 62;

    /// H: from an index to a positive public integer, always the same for that index. It is
    /// called only on the thread that calls the sequencer.
    using Hash = std::function<Bytes(std::uint64_t index)>;

    /// What all the states of one sequence share.
    struct Definition {
        Bytes modulus;          ///< N: any odd number
        std::uint64_t indices;  ///< T: 2^(levels + 1) - 2, with at least one level
        Hash hash;
    };

    /// H_K as a `Hash`. The sequencer recognises it, and finds its primes in batches.
    [[nodiscard]] static Hash hash_to_primes(PrimeHash hash);

    /// The N, T and H_K of a global setup.
    [[nodiscard]] static Definition definition_of(const Domain& domain);

    /// The state that a global setup has already computed: that of its one value g, at index 1. It
    /// takes no time, whatever T is.
    ///
    /// Warning: this state is public. To make one of your own, as HW's KeyGen does, call `shifted`
    ///          with a random exponent as long as N, and then erase the exponent.
    /// Errors: `unsound` if the parameters hold a number whose square is 1.
    [[nodiscard]] static Sequencer from_parameters(const Parameters& parameters);

    /// A state that `save` gave, for the same definition. The bytes are checked for damage, and
    /// not for forgery. Errors: `malformed`, also if N, T or H(1) differ; `unsupported`.
    [[nodiscard]] static Sequencer load(const Definition& definition, ByteView saved);

    /// SeqSetup: the state at index 1. It takes about 2T short powers for each value.
    [[nodiscard]] static Sequencer setup(const Definition& definition,
                                         std::span<const ByteView> values,
                                         const Progress& progress = {});

    /// SeqProgram: the state at index `start`, from 1 to T + 1, given each v raised to the
    /// exponents of all earlier indices.
    [[nodiscard]] static Sequencer program(const Definition& definition,
                                           std::span<const ByteView> values, std::uint64_t start,
                                           const Progress& progress = {});

    Sequencer(Sequencer&& other) noexcept;
    Sequencer& operator=(Sequencer&& other) noexcept;
    ~Sequencer();

    /// SeqUpdate: moves to the next index and wipes the old state. At T + 1 nothing is left.
    void update();

    /// The same state as `target - index()` updates, without the tuples between.
    void jump_to(std::uint64_t target, const Progress& progress = {});

    /// SeqCurrent: the root of each value.
    [[nodiscard]] std::vector<SecretBuffer> current() const;

    /// SeqShift: the state that the values v_j^(exponents[j]) would have led to. A sequencer of
    /// one value takes any number of exponents, and gives one of that many values.
    [[nodiscard]] Sequencer shifted(std::span<const ByteView> exponents) const;

    /// Each current root raised to its exponent, which is v raised to all the exponents. It is the
    /// same at every index, so a protocol can publish it and check roots against it.
    [[nodiscard]] std::vector<Bytes> public_values() const;

    /// The whole state, without the definition. It is not encrypted.
    /// Warning: every copy keeps this index and the later ones alive. Erasing copies is your job.
    [[nodiscard]] SecretBuffer save() const;

    [[nodiscard]] std::uint64_t index() const noexcept;
    [[nodiscard]] std::size_t len() const noexcept;

private:
    explicit Sequencer(detail::SequencerState state);

    std::unique_ptr<detail::SequencerState> state_;
};

}  // namespace fsig
