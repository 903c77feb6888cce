#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "fsig/parameters.hpp"

/// Running a global setup, and checking one. docs/setup.md is the guide.
///
/// A setup has a public half, the *search* for each index's prime, which is nearly all the work;
/// and a secret half, the *fold*, which stays in the process that calls `Parameters::generate`.
namespace fsig {

/// The indices from `first` on.
struct IndexRange {
    std::uint64_t first = 0;
    std::size_t count = 0;

    friend bool operator==(const IndexRange&, const IndexRange&) = default;
};

/// For each index of a range, which of its candidates is its prime, counting from 0.
using Attempts = std::vector<std::uint32_t>;

/// The search itself, on the threads at hand.
[[nodiscard]] FSIG_API Attempts search(const PrimeHash& hash, IndexRange range);

/// A search that is being shared out. Nothing in it is secret.
class FSIG_API SearchJob {
public:
    static constexpr std::size_t max_range = std::size_t{1} << 17;

    SearchJob() = default;
    SearchJob(const SearchJob&) = delete;
    SearchJob& operator=(const SearchJob&) = delete;
    virtual ~SearchJob() = default;

    [[nodiscard]] virtual const PrimeHash& hash() const = 0;
    /// A range that nobody has taken, if any is left. Several may be taken at once.
    [[nodiscard]] virtual std::optional<IndexRange> take() = 0;
    /// The answers for a range that was taken. It waits if the fold is far behind.
    virtual void deliver(IndexRange range, Attempts attempts) = 0;
    /// Whether the setup has failed or been stopped, so that nothing more is wanted.
    [[nodiscard]] virtual bool abandoned() const = 0;
};

/// Another way to search, such as a GPU or other machines.
/// Warning: it is trusted to be right. One wrong answer breaks a whole level of every key.
struct Searcher {
    /// Runs on a thread of its own, until it has delivered all that it took and no more is left.
    /// Its exception ends the setup.
    std::function<void(SearchJob&)> run{};
    /// Whether this process's own threads search too, when they have nothing to fold.
    bool with_own_threads = true;
};

struct SetupOptions {
    Profile profile{};
    PeriodCount periods{std::uint64_t{1} << 20};  ///< see `setup_periods`
    bool allow_weak = false;
    Progress progress{};
    /// A folder for finished work, so that the same call can go on after a stop. It is made if need
    /// be, holds nothing secret, and takes about a byte for each period.
    std::optional<std::filesystem::path> checkpoint{};
    /// Search and fold everything twice, and compare.
    bool double_check = false;
    Searcher searcher{};
    /// N, big-endian, of the profile's size, whose factors nobody has. The setup then has no
    /// secret, but takes two powers for each period, and no searcher or double check.
    std::optional<Bytes> modulus{};
};

/// Reads a number as people paste it: in decimal or hexadecimal, over many lines, perhaps with
/// colons, or after "0x" or a label such as "RSA-2048 =".
/// Errors: `malformed`, also if an RSA exponent seems to follow the number; `too_large`; `storage`.
[[nodiscard]] FSIG_API Bytes read_modulus(const std::filesystem::path& path);

/// What to show a person, so that they can compare a modulus with its source.
struct ModulusSummary {
    unsigned bits = 0;
    bool usual_size = false;  ///< a multiple of 128 bits; a lost or added digit changes the size
    std::string decimal;      ///< its first and last digits, as in "2519590847...2120720357"
    std::string hexadecimal;  ///< likewise
};

[[nodiscard]] FSIG_API ModulusSummary summarize_modulus(ByteView modulus);

/// The quickest of the checks that a setup makes of a given N. Errors: `unsound` if it is even,
/// prime or a perfect power, or has a factor below 2^20 or two that are close together.
FSIG_API void check_modulus(ByteView modulus);

/// The *full* audit. It shows from public values alone that the state follows from N, g and K, and
/// that N and g pass some cheap tests. It takes 1.5 powers for each period, of which a third must
/// be done one after another; `audit_with_proof`, in fsig/proof.hpp, is far quicker.
///
/// Warning: no audit shows that N, g and K were honestly made, or that N's factors are gone.
/// Errors: `unsound`, naming the level or the value at fault.
FSIG_API void audit(const Parameters& parameters, const Progress& progress = {});

}  // namespace fsig
