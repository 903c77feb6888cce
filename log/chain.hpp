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
    enum class Match : std::uint8_t { other_bytes, other_lines, same };

    void add(ByteView bytes);
    [[nodiscard]] Match finish(const Seal& seal);

private:
    Sha256 hash_;
    std::uint64_t line_ends_ = 0;
    std::optional<bool> mid_line_;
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

/// Each of these sets the report's status and problem, and returns true, if that status applies.
[[nodiscard]] bool judge_cutoff(LogReport& report);
[[nodiscard]] bool judge_clock(LogReport& report, const Seal& last, const Clock& clock);

/// Gives the status of a log whose seals are all genuine, by where and when it ends. `began` is the
/// time at which the seals' size was read, since verifying a long log takes a while.
void judge_end(LogReport& report, const TrustedKey& trusted, const Seal& last,
               const LogVerifyOptions& options, Time began);

}  // namespace fsig::detail
