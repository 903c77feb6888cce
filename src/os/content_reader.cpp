#include "src/os/content_reader.hpp"

#include <fcntl.h>
#include <sodium.h>
#include <zlib.h>

#include <algorithm>

#include "src/fail.hpp"

namespace fsig::detail {

/// zlib's own `gzread` would not do: it passes over bytes that follow the compressed data.
/// Its memory is wiped, since a stray file may turn out to be a secret key.
class ContentReader::Gzip {
public:
    Gzip() {
        stream_.opaque = &blocks_;
        stream_.zalloc = [](void* blocks, uInt count, uInt size) -> void* {
            try {
                return static_cast<std::vector<Bytes>*>(blocks)
                    ->emplace_back(std::size_t{count} * size)
                    .data();
            } catch (const std::bad_alloc&) {
                return nullptr;
            }
        };
        stream_.zfree = [](void* /*blocks*/, void* /*block*/) {};
        constexpr int gzip_only = 16;
        if (inflateInit2(&stream_, MAX_WBITS + gzip_only) != Z_OK) throw std::bad_alloc();
    }
    Gzip(const Gzip&) = delete;
    Gzip& operator=(const Gzip&) = delete;
    ~Gzip() {
        inflateEnd(&stream_);
        for (Bytes& block : blocks_) sodium_memzero(block.data(), block.size());
        sodium_memzero(input_.data(), input_.size());
    }

    std::size_t read_at(const ContentReader& from, std::uint64_t offset,
                        std::span<std::uint8_t> out) {
        if (offset < given_) fail(Errc::internal, "a compressed file was read backwards");
        for (Bytes skipped; given_ < offset;) {
            skipped.resize(std::min<std::uint64_t>(offset - given_, block_bytes));
            if (read(from, skipped) == 0) return 0;
        }
        return read(from, out);
    }

private:
    static constexpr std::size_t block_bytes = std::size_t{64} << 10;

    std::size_t read(const ContentReader& from, std::span<std::uint8_t> out) {
        stream_.next_out = out.data();
        stream_.avail_out = static_cast<uInt>(out.size());
        while (stream_.avail_out != 0) {
            if (stream_.avail_in == 0) {
                stream_.next_in = input_.data();
                stream_.avail_in = static_cast<uInt>(from.read_stored(taken_, input_));
                taken_ += stream_.avail_in;
            }
            // A gzip file may be several members, one after another.
            if (member_ended_ && stream_.avail_in == 0) break;
            if (member_ended_) inflateReset(&stream_);
            const int result = inflate(&stream_, Z_NO_FLUSH);
            member_ended_ = result == Z_STREAM_END;
            has_a_member_ |= member_ended_;
            if (result != Z_OK && !member_ended_) refuse(result);
        }
        const std::size_t count = out.size() - stream_.avail_out;
        given_ += count;
        return count;
    }

    [[noreturn]] void refuse(int result) const {
        if (result == Z_MEM_ERROR) throw std::bad_alloc();
        constexpr uLong magic_bytes = 2;
        if (stream_.total_in <= magic_bytes)
            fail(Errc::malformed, "{}",
                 has_a_member_ ? "other bytes follow its compressed data"
                               : "its name ends in .gz, but it is not in gzip's format");
        fail(Errc::malformed, "its compressed data is {}",
             result == Z_BUF_ERROR ? "cut short" : "damaged");
    }

    z_stream stream_{};
    std::vector<Bytes> blocks_;  // all that zlib has asked for
    Bytes input_ = Bytes(block_bytes);
    std::uint64_t taken_ = 0;  // from the file
    std::uint64_t given_ = 0;  // of its content
    bool member_ended_ = false;
    bool has_a_member_ = false;
};

ContentReader::ContentReader(const Path& path, Compression compression, Listener listener)
    : ContentReader(File(path, O_RDONLY | O_NONBLOCK), compression, std::move(listener)) {}

ContentReader::ContentReader(File file, Compression compression, Listener listener)
    : file_(std::move(file)),
      listener_(std::move(listener)),
      gzip_(compression == Compression::gzip ? std::make_unique<Gzip>() : nullptr) {
    if (!S_ISREG(file_.status().st_mode))
        fail(Errc::storage, "{}: not a regular file", file_.path().string());
}

ContentReader::ContentReader(ContentReader&& other) noexcept = default;
ContentReader& ContentReader::operator=(ContentReader&& other) noexcept = default;
ContentReader::~ContentReader() = default;

std::size_t ContentReader::read_at(std::uint64_t offset, std::span<std::uint8_t> out) {
    return gzip_ ? gzip_->read_at(*this, offset, out) : read_stored(offset, out);
}

std::size_t ContentReader::read_stored(std::uint64_t offset, std::span<std::uint8_t> out) const {
    const std::size_t count = file_.read_at(offset, out);
    if (listener_) listener_(count);
    return count;
}

}  // namespace fsig::detail
