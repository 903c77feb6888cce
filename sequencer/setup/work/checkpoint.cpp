#include "sequencer/setup/work/checkpoint.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <charconv>

#include "sequencer/engine/layout.hpp"
#include "sequencer/primes/prime_search.hpp"
#include "src/encoding/codec.hpp"
#include "src/fail.hpp"
#include "src/hash/hash.hpp"
#include "src/os/file.hpp"
#include "src/os/staged_file.hpp"

namespace fsig::detail {
namespace {

constexpr std::string_view chunk_prefix = "chunk-";
constexpr std::size_t max_record_bytes = std::size_t{1} << 20;

std::string_view first_line(Checkpoint::Purpose purpose) {
    return purpose == Checkpoint::Purpose::setup ? "FSIG CHECKPOINT V1\n"
                                                 : "FSIG AUDIT CHECKPOINT V1\n";
}

LockedFile lock_folder(const Path& folder) try {
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error)
        fail(Errc::storage, "{}: cannot make that folder: {}", folder.string(), error.message());
    return {File(folder / "lock", O_RDWR | O_CREAT | O_NOFOLLOW, 0666), std::chrono::seconds(2),
            folder.string() + ": the checkpoint is in use by another setup or audit"};
} catch (const Error& error) {
    // A busy lock throws `key_in_use`, which would mislead here, since no key is involved.
    throw Error(Errc::storage, error.what());
}

std::optional<Checkpoint::Record> read_record(const Path& path) {
    const auto status = status_of(path);
    if (!status) return std::nullopt;
    if (!S_ISREG(status->st_mode)) fail(Errc::storage, "{}: not a regular file", path.string());
    if (std::cmp_greater(status->st_size, max_record_bytes)) return std::nullopt;
    Bytes bytes(static_cast<std::size_t>(status->st_size));
    bytes.resize(File(path, O_RDONLY).read_at(0, bytes));
    return with_context(path.native(), [&] { return Checkpoint::Record::decode(bytes); });
}

}  // namespace

Bytes Checkpoint::Record::encode() const {
    Writer out;
    out.bytes(bytes_of(first_line(purpose))).u8(levels).u16(hash.prime_bits());
    out.field(hash.key()).field(body);
    return out.bytes(sha256({out.view()})).take();
}

std::optional<Checkpoint::Record> Checkpoint::Record::decode(ByteView bytes) {
    if (bytes.size() < sizeof(Digest)) return std::nullopt;
    const ByteView content = bytes.first(bytes.size() - sizeof(Digest));
    if (!std::ranges::equal(sha256({content}), bytes.last(sizeof(Digest)))) return std::nullopt;
    const Purpose purpose =
        text_of(content).starts_with(first_line(Purpose::audit)) ? Purpose::audit : Purpose::setup;
    if (!text_of(content).starts_with(first_line(purpose)))
        fail(Errc::unsupported, "this version of checkpoint needs a newer fsig");
    Reader in(content.subspan(first_line(purpose).size()));
    const unsigned levels = in.u8("the number of levels");
    const unsigned prime_bits = in.u16("the primes' size");
    const ByteView key = in.field("K");
    const ByteView body = in.field("the work");
    in.finish();
    if (levels > 62) fail(Errc::malformed, "{} levels are out of range", levels);
    return Record{levels, as_malformed([&] { return PrimeHash(prime_bits, key); }),
                  Bytes(body.begin(), body.end()), purpose};
}

Bytes Checkpoint::encode(IndexRange chunk, const Attempts& attempts) {
    Bytes body = Writer().u64(chunk.first).u32(chunk.count).take();
    body.reserve(attempts.size() * 9 / 8);
    for (std::uint32_t attempt : attempts) {
        for (; attempt >= 0x80; attempt >>= 7)
            body.push_back(static_cast<std::uint8_t>(attempt | 0x80));
        body.push_back(static_cast<std::uint8_t>(attempt));
    }
    return body;
}

Attempts Checkpoint::decode(IndexRange chunk, ByteView body) {
    Reader in(body);
    if (const IndexRange range{in.u64("the range"), in.u32("the range")}; range != chunk) {
        fail(Errc::malformed,
             "holds another range: {} indices from {}, where {} from {} were expected", range.count,
             range.first, chunk.count, chunk.first);
    }
    Attempts attempts(chunk.count);
    for (std::uint32_t& attempt : attempts) {
        for (unsigned shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
            byte = in.u8("the attempts");
            attempt |= (byte & 0x7f) << shift;
            if ((byte == 0 && shift > 0) || attempt >= max_attempts ||
                (shift == 14 && byte >= 0x80))
                fail(Errc::malformed, "the stored attempt number of a prime is out of range");
        }
    }
    in.finish();
    return attempts;
}

Checkpoint::Checkpoint(const Path& folder, unsigned prime_bits, unsigned levels,
                       std::optional<PrimeHash> hash, Purpose purpose)
    : folder_(anchored(folder)),
      lock_(lock_folder(folder)),
      prime_bits_(prime_bits),
      levels_(levels),
      purpose_(purpose),
      hash_(std::move(hash)),
      source_of_hash_("this one") {
    // Read the first intact file now, to learn which setup the folder belongs to before any long
    // work starts.
    const auto look_at = [&](const Path& path) {
        const auto record = record_at(path);
        if (record && !hash_) {
            hash_ = record->hash;
            source_of_hash_ = path;
            static_cast<void>(body_of(path));  // throws if the file is for other sizes
        }
        return record.has_value();
    };
    if (!look_at(path_of(Powers::blocks)) && !look_at(path_of(Powers::proof))) {
        for (const std::uint64_t first : chunks()) {
            if (look_at(path_of(first))) break;
        }
    }
    if (!hash_) hash_ = PrimeHash::random(prime_bits);
}

Path Checkpoint::path_of(std::uint64_t first) const {
    return folder_ / formatted("{}{:015}", chunk_prefix, first);
}

Path Checkpoint::path_of(Powers which) const {
    return folder_ / (which == Powers::blocks ? "powers" : "proof-powers");
}

std::optional<Checkpoint::Record> Checkpoint::record_at(const Path& path) const {
    auto record = read_record(path);
    if (record && record->purpose != purpose_) {
        fail(Errc::malformed, "{}: is from {}; use a new folder", path.string(),
             purpose_ == Purpose::audit
                 ? "a setup's checkpoint, and an audit that reused it would repeat any wrong prime "
                   "in it"
                 : "an audit's checkpoint, which must stay apart from a setup's");
    }
    return record;
}

std::optional<Bytes> Checkpoint::body_of(const Path& path) const {
    auto record = record_at(path);
    if (!record) return std::nullopt;
    if (record->levels != levels_ || record->hash.prime_bits() != prime_bits_) {
        fail(Errc::malformed,
             "{}: is from another setup, of {} periods and {}-bit primes, but this run has {} "
             "periods and {}-bit primes",
             path.string(), indices_for(record->levels), record->hash.prime_bits(),
             indices_for(levels_), prime_bits_);
    }
    if (!std::ranges::equal(record->hash.key(), hash_->key())) {
        fail(Errc::malformed, "{}: is from another setup than {}: their prime hash keys K differ",
             path.string(), source_of_hash_.string());
    }
    return std::move(record->body);
}

std::vector<std::uint64_t> Checkpoint::chunks() const {
    std::vector<std::uint64_t> firsts;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(folder_, error)) {
        const std::string name = entry.path().filename();
        if (!name.starts_with(chunk_prefix)) continue;
        std::uint64_t first = 0;
        std::from_chars(&name[chunk_prefix.size()], &name[name.size()], first);
        if (first > 0 && first < max_setup_periods.value && entry.path() == path_of(first))
            firsts.push_back(first);
    }
    if (error) fail(Errc::storage, "{}: cannot list it: {}", folder_.string(), error.message());
    std::ranges::sort(firsts);
    return firsts;
}

std::optional<Attempts> Checkpoint::load(IndexRange chunk) const {
    const Path path = path_of(chunk.first);
    const auto body = body_of(path);
    if (!body) return std::nullopt;
    return with_context(path.native(), [&] { return decode(chunk, *body); });
}

// The file is not synced: if a crash damages a chunk, that chunk is simply searched again.
void Checkpoint::store(IndexRange chunk, const Attempts& attempts) const try {
    File(path_of(chunk.first), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, 0666)
        .write_at(0, Record{levels_, hash(), encode(chunk, attempts), purpose_}.encode());
} catch (const Error&) {
    discard(chunk);
    throw;
}

void Checkpoint::discard(IndexRange chunk) const {
    unlink(path_of(chunk.first).c_str());
}

std::optional<Bytes> Checkpoint::load_powers(Powers which) const {
    return body_of(path_of(which));
}

void Checkpoint::store_powers(Powers which, ByteView powers) const {
    const Record record{levels_, hash(), Bytes(powers.begin(), powers.end()), purpose_};
    StagedFile::open_to_all(path_of(which), record.encode()).commit(true);
}

}  // namespace fsig::detail
