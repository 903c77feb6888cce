#pragma once

#include <cstdint>
#include <filesystem>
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

/// The RSA sequencer, which is the building block of the Hohenberger-Waters (HW) signature schemes.
/// Use it directly to build other forward-secure protocols, as examples/one_time_passwords.cpp
/// does.
namespace fsig {

namespace detail {
class SequencerStorage;
struct SequencerState;
}  // namespace detail

/// The RSA sequencer of sections 4 and 5 of Hohenberger and Waters' paper. Names such as SeqSetup
/// in the comments below are the paper's.
///
/// A sequencer steps through the *indices* 1 to T, numbered as in the paper. A hash H gives each
/// index i an exponent, e_i = H(i). Given a starting *value* v modulo N, the sequencer at index t
/// holds the *root* v^(the product of all the exponents except e_t). Its state is at most 2 lg T
/// numbers for each value, and one sequencer can handle `len()` values at once.
///
/// Any N and H will work. But earlier roots are hard to recover from the state only if RSA is hard
/// modulo N, and the exponents are pairwise coprime and greater than 1.
///
/// Integers are big-endian, and may have any length. An integer modulo N must be less than N when
/// it is passed in, and has the same length as N when it is returned. Only `randomized` is not
/// deterministic.
///
/// Errors: `invalid_argument` for anything that breaks these rules. A call that fails never changes
///         the state, unless it is the file of `keep_in` that fails.
/// Timing: depends on the size of N, and on T, H and the indices. It never depends on v, the state
///         or the exponents given to `shifted`.
/// Threads: calls that change the state need exclusive access.
class FSIG_API Sequencer {
public:
    static constexpr std::size_t max_modulus_bits = 65536;
    static constexpr unsigned max_levels = 62;

    /// The hash H, which maps an index to its exponent, a positive public integer. It must always
    /// give the same result for the same index. It is called only on the thread that calls the
    /// sequencer.
    using Hash = std::function<Bytes(std::uint64_t index)>;

    /// Defines a sequence by its N, T and H. All the states of one sequence share these.
    struct Definition {
        Bytes modulus;          ///< N, which may be any odd number
        std::uint64_t indices;  ///< T, which is 2^(levels + 1) - 2 for 1 to `max_levels` levels
        Hash hash;

        /// Throws `invalid_argument` unless a sequencer can work with these. Of H it tries only
        /// H(1).
        FSIG_API void check() const;
    };

    /// Wraps the paper's hash to primes, H_K, as a `Hash`. The sequencer recognises the result, and
    /// finds its primes in batches.
    [[nodiscard]] static Hash hash_to_primes(PrimeHash hash);

    /// Returns the N, T and H_K of the HW parameters that `domain` belongs to.
    [[nodiscard]] static Definition definition_of(const Domain& domain);

    /// Returns the sequencer that the setup of `parameters` has already computed. It is at index 1,
    /// and has one value, the parameters' g. This call takes almost no time, whatever T is.
    ///
    /// Warning: this state is public. To make a secret state of your own, as the paper's KeyGen
    ///          does, call `randomized`.
    /// Errors: `unsound` if the parameters hold a number whose square is 1.
    [[nodiscard]] static Sequencer from_parameters(const Parameters& parameters);

    /// Restores a state that `save` returned. `definition` must be the one that the state was made
    /// with. The bytes are checked for accidental damage, but not for forgery.
    /// Errors: `malformed`, also if N, T or H(1) differs from the saved state's; `unsupported`.
    [[nodiscard]] static Sequencer load(const Definition& definition, ByteView saved);

    /// Opens a file that `keep_in` made, and keeps the state there.
    /// Errors: those of `load`; `key_in_use`; `storage`, also if other users can read the file.
    [[nodiscard]] static Sequencer open(const Definition& definition,
                                        const std::filesystem::path& path);

    /// SeqSetup: returns the state at index 1 for `values`. For each value, it takes about 2T
    /// modular exponentiations with short exponents.
    [[nodiscard]] static Sequencer setup(const Definition& definition,
                                         std::span<const ByteView> values);

    /// SeqProgram: returns the state at index `start`, which may be from 1 to T + 1. Each of
    /// `values` is a value v that has already been raised to the exponents of all the indices
    /// before `start`.
    [[nodiscard]] static Sequencer program(const Definition& definition,
                                           std::span<const ByteView> values, std::uint64_t start);

    Sequencer(Sequencer&& other) noexcept;
    Sequencer& operator=(Sequencer&& other) noexcept;
    ~Sequencer();

    /// SeqUpdate: moves to the next index, and wipes the old state. At index T + 1, the state is
    /// empty.
    void update();

    /// Moves to index `target`. The result is the same as that of `target - index()` updates, but
    /// the states in between are not computed.
    void jump_to(std::uint64_t target);

    /// SeqCurrent: returns each value's root at the current index.
    [[nodiscard]] std::vector<SecretBuffer> current() const;

    /// SeqShift: returns the sequencer that would have resulted if each value v_j had been
    /// v_j^(exponents[j]) from the start. Give one exponent for each value. A sequencer with only
    /// one value takes any number of exponents, and the result then has one value for each
    /// exponent.
    [[nodiscard]] Sequencer shifted(std::span<const ByteView> exponents) const;

    /// Does what `shifted` does, with `count` fresh random exponents that never leave secret
    /// memory.
    [[nodiscard]] Sequencer randomized(std::size_t count = 1) const;

    /// Returns the product of the current roots, each raised to its exponent. The roots never leave
    /// secret memory, and the time depends only on the length of the longest exponent.
    /// Warning: enough products at one index give its roots away.
    [[nodiscard]] Bytes product(std::span<const ByteView> exponents) const;

    /// Returns that product only after it has moved to the next index.
    [[nodiscard]] Bytes spend(std::span<const ByteView> exponents);

    /// From now on, keeps the state in a new file, as a signer keeps its key. The file is locked,
    /// and only its owner can read it. Before a move returns, the new state is durable and the old
    /// one is overwritten. After a crash the file holds one or the other.
    ///
    /// If the file cannot be changed, or in a forked child, every call that needs the state fails.
    /// Warning: the file is not encrypted, and has no ratchet, so every copy of it works.
    /// Errors: `exists`, `storage`; `too_large` if the state could ever exceed 16 MiB.
    void keep_in(const std::filesystem::path& path);

    /// Returns each current root raised to the current index's exponent, which equals v raised to
    /// all the exponents. The result is the same at every index, so a protocol can publish it and
    /// check roots against it.
    [[nodiscard]] std::vector<Bytes> public_values() const;

    /// Returns the whole state, unencrypted and without the definition.
    /// Warning: every copy can give the roots of this index and all later ones. You must erase the
    ///          copies yourself.
    [[nodiscard]] SecretBuffer save() const;

    /// Returns the current index, from 1 to T + 1.
    [[nodiscard]] std::uint64_t index() const noexcept;
    /// Returns the number of values.
    [[nodiscard]] std::size_t len() const noexcept;
    /// Returns the length of N, and so of every number that is returned.
    [[nodiscard]] std::size_t modulus_bytes() const noexcept;

private:
    explicit Sequencer(detail::SequencerState state);

    [[nodiscard]] const detail::SequencerState& usable_state() const;

    std::unique_ptr<detail::SequencerState> state_;
    std::unique_ptr<detail::SequencerStorage> storage_;
};

}  // namespace fsig
