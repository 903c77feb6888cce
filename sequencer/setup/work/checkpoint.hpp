#pragma once

#include "fsig/setup.hpp"
#include "src/os/locked_file.hpp"

namespace fsig::detail {

/// A setup checkpoint or an audit checkpoint: a folder that keeps finished public work, so that an
/// interrupted run can resume. Every file in it identifies its setup and has a checksum. The work
/// in a damaged file is done again, and a file from another setup is an error. Threads may share a
/// `Checkpoint`.
///
/// Errors: `storage`; `malformed` for a file of another setup or purpose; `unsupported`.
class Checkpoint {
public:
    /// A setup and an audit never share work: an audit that reused a setup's primes would repeat
    /// any wrong prime among them.
    enum class Purpose { setup, audit };
    /// The two kinds of work that are long chains of exponentiations: computing the blocks without
    /// the factors of N, and proving them.
    enum class Powers { blocks, proof };

    /// Makes the folder if need be, and locks it. The prime hash is `hash` if that is given.
    /// Otherwise its key K comes from the folder's first intact file or, if there is none, is
    /// chosen at random.
    Checkpoint(const Path& folder, unsigned prime_bits, unsigned levels,
               std::optional<PrimeHash> hash = {}, Purpose purpose = Purpose::setup);

    [[nodiscard]] const PrimeHash& hash() const { return *hash_; }

    /// The first indices of the chunks that have a file, in order.
    [[nodiscard]] std::vector<std::uint64_t> chunks() const;
    /// Returns nothing if the file is missing or damaged.
    [[nodiscard]] std::optional<Attempts> load(IndexRange chunk) const;
    void store(IndexRange chunk, const Attempts& attempts) const;
    void discard(IndexRange chunk) const;

    /// The saved progress of `which`, or nothing if its file is missing or damaged.
    [[nodiscard]] std::optional<Bytes> load_powers(Powers which = Powers::blocks) const;
    void store_powers(Powers which, ByteView powers) const;

    struct Record {
        unsigned levels;
        PrimeHash hash;
        Bytes body;
        Purpose purpose = Purpose::setup;

        [[nodiscard]] Bytes encode() const;
        /// Returns nothing if the bytes are damaged.
        [[nodiscard]] static std::optional<Record> decode(ByteView bytes);
    };

    /// Convert between a chunk's results and the `body` of its record.
    [[nodiscard]] static Bytes encode(IndexRange chunk, const Attempts& attempts);
    [[nodiscard]] static Attempts decode(IndexRange chunk, ByteView body);

private:
    [[nodiscard]] Path path_of(std::uint64_t first) const;
    [[nodiscard]] Path path_of(Powers which) const;
    /// Returns nothing if the file is missing or damaged.
    [[nodiscard]] std::optional<Record> record_at(const Path& path) const;
    [[nodiscard]] std::optional<Bytes> body_of(const Path& path) const;

    Path folder_;
    LockedFile lock_;
    unsigned prime_bits_;
    unsigned levels_;
    Purpose purpose_;
    std::optional<PrimeHash> hash_;
    Path source_of_hash_;
};

}  // namespace fsig::detail
