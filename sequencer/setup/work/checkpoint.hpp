#pragma once

#include "fsig/setup.hpp"
#include "src/os/locked_file.hpp"

namespace fsig::detail {

/// A folder of the finished public work of a setup or an audit. Every file in it names the setup
/// and has a checksum, so a damaged one is work to do again, and another setup's is an error.
/// Threads may share one.
///
/// Errors: `storage`; `malformed` for a file of another setup or purpose; `unsupported`.
class Checkpoint {
public:
    /// The two never share work: an audit that took a setup's primes would repeat a wrong one.
    enum class Purpose { setup, audit };
    /// The work that is long chains of powers: the blocks with no trapdoor, and their proof.
    enum class Powers { blocks, proof };

    /// Makes the folder if need be, and locks it. K is `hash`'s if that is given, and otherwise
    /// that of the folder's first whole file, or new.
    Checkpoint(const Path& folder, unsigned prime_bits, unsigned levels,
               std::optional<PrimeHash> hash = {}, Purpose purpose = Purpose::setup);

    [[nodiscard]] const PrimeHash& hash() const { return *hash_; }

    /// The first indices of the chunks that have a file, in order.
    [[nodiscard]] std::vector<std::uint64_t> chunks() const;
    /// Nothing if it is missing or damaged.
    [[nodiscard]] std::optional<Attempts> load(IndexRange chunk) const;
    void store(IndexRange chunk, const Attempts& attempts) const;
    void discard(IndexRange chunk) const;

    /// How far such work has come.
    [[nodiscard]] std::optional<Bytes> load_powers(Powers which = Powers::blocks) const;
    void store_powers(Powers which, ByteView powers) const;

    struct Record {
        unsigned levels;
        PrimeHash hash;
        Bytes body;
        Purpose purpose = Purpose::setup;

        [[nodiscard]] Bytes encode() const;
        /// Nothing if it is damaged.
        [[nodiscard]] static std::optional<Record> decode(ByteView bytes);
    };

    /// A chunk's body.
    [[nodiscard]] static Bytes encode(IndexRange chunk, const Attempts& attempts);
    [[nodiscard]] static Attempts decode(IndexRange chunk, ByteView body);

private:
    [[nodiscard]] Path path_of(std::uint64_t first) const;
    [[nodiscard]] Path path_of(Powers which) const;
    /// Nothing if it is missing or damaged.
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
