#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "fsig/parameters.hpp"

/// The options for a *setup*, which computes the parameters of the Hohenberger-Waters schemes, and
/// the *audit* that checks its result. fsig/parameters.hpp defines N, g, K and the state, and
/// docs/setup.md is the guide.
///
/// A setup has two parts. The *search* finds the prime of each index, where index i belongs to
/// period i - 1. It is nearly all the work, and involves no secret, so other devices can share it.
/// The *fold* multiplies those primes together, with the help of the factors of N. It is secret,
/// and stays in the process that calls `Parameters::generate`.
namespace fsig {

/// A range of `count` consecutive indices, starting at `first`.
struct IndexRange {
    std::uint64_t first = 0;
    std::size_t count = 0;

    friend bool operator==(const IndexRange&, const IndexRange&) = default;
};

/// The result of searching a range. The hash gives each index a sequence of candidates, and the
/// index's prime is the first candidate that is prime. For each index of the range, this holds the
/// position of that candidate, counting from 0.
using Attempts = std::vector<std::uint32_t>;

/// Finds the prime of each index in `range`, using the threads that are available.
[[nodiscard]] FSIG_API Attempts search(const PrimeHash& hash, IndexRange range);

/// The work queue of a search. A `Searcher` takes ranges from it and delivers their results.
/// Nothing in it is secret.
class FSIG_API SearchJob {
public:
    /// The most indices in a range that `take` returns.
    static constexpr std::size_t max_range = std::size_t{1} << 17;

    SearchJob() = default;
    SearchJob(const SearchJob&) = delete;
    SearchJob& operator=(const SearchJob&) = delete;
    virtual ~SearchJob() = default;

    /// Returns the hash whose primes are to be found.
    [[nodiscard]] virtual const PrimeHash& hash() const = 0;
    /// Claims a range that nobody has taken yet, or returns `nullopt` if none is left. A searcher
    /// may hold several ranges at once.
    [[nodiscard]] virtual std::optional<IndexRange> take() = 0;
    /// Hands in the results for a range that `take` returned. This call blocks while the fold is
    /// far behind the search.
    virtual void deliver(IndexRange range, Attempts attempts) = 0;
    /// Returns whether the setup has failed or been stopped, so that no more results are wanted.
    [[nodiscard]] virtual bool abandoned() const = 0;
};

/// An extra way to run the search, such as on a GPU or on other machines.
/// Warning: its results are trusted. One wrong result breaks every key for a whole *level*, which
///          is a group of periods that can be half of the key's life.
struct Searcher {
    /// Does the searching, on a thread of its own. It should return once it has delivered every
    /// range that it took, and no range is left. If it throws, the setup ends.
    std::function<void(SearchJob&)> run{};
    /// Whether this process's own threads also search, whenever they have nothing to fold.
    bool with_own_threads = true;
};

/// The options of `Parameters::generate` and `generate_with_proof`.
struct SetupOptions {
    Profile profile{};
    /// The number of periods wanted. `setup_periods` says how it is rounded.
    PeriodCount periods{std::uint64_t{1} << 20};
    /// Whether to accept sizes that are too small for real use.
    bool allow_weak = false;
    /// A *setup checkpoint*: a folder in which the setup saves its finished work, so that repeating
    /// an interrupted call resumes it. The folder is created if necessary. It holds nothing secret,
    /// and takes about one byte per period.
    std::optional<std::filesystem::path> checkpoint{};
    /// If true, the setup runs the search and the fold twice, and compares the results.
    bool double_check = false;
    Searcher searcher{};
    /// An existing modulus N to use, whose factors nobody has. It is big-endian, and must have the
    /// profile's size. The setup then has no secret, but it needs two modular exponentiations per
    /// period, and cannot be combined with `searcher` or `double_check`.
    /// Given the same N, g and K, it makes exactly the same state as the usual setup.
    std::optional<Bytes> modulus{};
    /// Whether to note in the state folder that this user made the parameters, so that they need no
    /// audit when they are read from a file later. Clear it for parameters that will not be kept.
    bool remember = true;
};

/// Runs the quickest of the checks that a setup makes on a modulus that it is given.
/// Errors: `unsound` if the modulus is even, prime or a perfect power, has a factor below 2^20, or
///         has two factors that are close together.
FSIG_API void check_modulus(ByteView modulus);

/// Runs the *full audit*, and returns normally if the parameters pass. Using only public values, it
/// checks that the state was correctly computed from N, g and K, and that N and g pass some cheap
/// tests. It takes 1.5 modular exponentiations per period, and a third of them must be done one
/// after another. `audit_with_proof`, in fsig/proof.hpp, is far quicker.
///
/// Warning: no audit can show that N, g and K were honestly made, or that the factors of N were
///          destroyed.
/// Errors: `unsound`, with a message that names the level or the value at fault.
FSIG_API void full_audit(const Parameters& parameters);

/// Audits built-in parameters with their own proof, and runs `full_audit` on any others.
///
/// Every kind of audit notes in the state folder that the parameters have passed, so that making a
/// key from them needs no further audit; see fsig/parameter_checks.hpp.
FSIG_API void audit(const Parameters& parameters);

}  // namespace fsig
