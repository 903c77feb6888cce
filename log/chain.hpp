#pragma once

#include <stdexcept>

#include "formats/seal.hpp"
#include "fsig/log.hpp"
#include "src/hash/hash.hpp"

/// The rules that a run of seals keeps, whether it comes from a log, from its seals alone, or from
/// an excerpt. docs/format.md lists them.
namespace fsig::detail {

/// Thrown at the first flaw in a log, to end the verification.
struct Flaw : std::runtime_error {
    explicit Flaw(const std::string& problem, std::optional<std::uint64_t> last = {})
        : std::runtime_error(problem), last_line(last) {}
    Flaw(LogStatus kind, const std::string& problem) : std::runtime_error(problem), status(kind) {}

    LogStatus status = LogStatus::tampered;
    std::optional<std::uint64_t> last_line;
};

/// Errors: also `invalid_argument` for a keyring's folder with several members.
[[nodiscard]] Verifier verifier_for_log(const Keyring& keys, const VerifyOptions& trust);

/// The trusted key that has the fingerprint `named`. Throws a `Flaw` if there is none.
[[nodiscard]] const TrustedKey& key_named(const Digest& named, const Verifier& verifier);

[[nodiscard]] std::uint64_t count_line_ends(ByteView bytes);

/// Takes the bytes that a seal should cover, and compares them with all that the seal says of them.
class ByteTally {
public:
    /// `too_few` means that the bytes end early, and that nothing else is known to be wrong.
    enum class Match : std::uint8_t { other_bytes, other_lines, too_few, same };

    struct Result {
        Match match = Match::other_bytes;
        std::uint64_t bytes = 0, line_ends = 0;  ///< all that was added
        /// How much of that matches a hash in the seal: all of it, or up to one of its prefixes.
        std::uint64_t matching_bytes = 0, matching_line_ends = 0;
    };

    explicit ByteTally(const Seal& seal) : seal_(seal) {}

    void add(ByteView bytes);
    [[nodiscard]] Result finish();

private:
    const Seal& seal_;
    Sha256 hash_;
    Result result_{Match::same};
    std::size_t next_prefix_ = 0;
    bool mid_line_ = seal_.mid_line;
};

/// Follows seals from one to the next. It verifies no signature.
class SealChain {
public:
    /// Throws a `Flaw` if the seal contradicts itself, or is not the one that comes after `last`.
    void check_next(const Seal& seal) const;
    void add(const Seal& seal, const Digest& hash);

    [[nodiscard]] const std::optional<Seal>& last() const { return last_; }
    [[nodiscard]] const Digest& last_hash() const { return last_hash_; }
    /// The number of LFs that the seals have counted since one of them opened a file.
    [[nodiscard]] std::uint64_t line_ends() const { return line_ends_; }
    /// The lines that `seal`, the next one, covers in whole or in part. For a seal of no bytes,
    /// that is the line which would come next.
    [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> lines_of(const Seal& seal) const;

private:
    std::optional<Seal> last_;
    Digest last_hash_{};
    std::uint64_t line_ends_ = 0;
};

/// Counts a genuine seal as covered, or else as past the cutoff. Returns whether it is covered.
bool add_to_report(LogReport& report, const TrustedKey& trusted, const Seal& seal,
                   const Digest& hash);

[[nodiscard]] bool follows_a_clock_step(const Seal& seal, const std::optional<Seal>& last);

/// Takes consecutive seals, and gives the time of which the later ones leave nothing out.
class CompleteSpan {
public:
    /// The first may be the seal before the run, whose bytes are left out.
    void add(const Seal& seal, bool is_in_run);
    /// It is empty if the clock has jumped, since other seals may then have the same dates, or if a
    /// killed writer may have left records that no seal covers.
    [[nodiscard]] std::optional<TimeSpan> span() const {
        return is_unknown_ ? std::nullopt : std::optional(span_);
    }

private:
    TimeSpan span_;
    std::optional<Seal> last_;
    bool is_unknown_ = false;
};

/// Each of these sets the report's status and problem, and returns true, if that status applies.
[[nodiscard]] bool judge_cutoff(LogReport& report);
[[nodiscard]] bool judge_clock(LogReport& report, const Seal& last, const Clock& clock);

/// Makes the status `stale` if the keyring has expired, unless it is worse already.
void judge_keyring(LogReport& report, const Verifier& verifier);

/// Gives the status of a log whose seals are all genuine, by where and when it ends. `began` is the
/// time at which the seals' size was read, since verifying a long log takes a while.
void judge_end(LogReport& report, const TrustedKey& trusted, const Seal& last,
               const LogVerifyOptions& options, Time began);

}  // namespace fsig::detail
