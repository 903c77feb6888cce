#include "fsig/passphrase.hpp"

#include <fcntl.h>

#include <mutex>

#include "src/codec.hpp"
#include "src/in_file.hpp"
#include "src/scrub.hpp"
#include "src/sodium.hpp"

namespace fsig {

using namespace detail;

namespace {

/// Its timing shows which characters are not ASCII.
SecretBuffer utf_8_of(ByteView utf_16, bool big_endian) {
    Reader in(utf_16);
    std::size_t left = utf_16.size();
    const auto next = [&]() -> std::uint32_t {
        const std::uint16_t unit = in.u16("a UTF-16 character");
        left -= 2;
        return big_endian ? unit : __builtin_bswap16(unit);
    };
    SecretWriter out;
    while (left > 0) {
        std::uint32_t code = next();
        if (code >> 11 == 0x1b) {  // a surrogate
            const std::uint32_t low = next();
            if (code >> 10 != 0x36 || low >> 10 != 0x37) fail(Errc::malformed, "bad UTF-16");
            code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
        }
        unsigned more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
        out.u8(more == 0 ? code : (0xff80U >> more & 0xff) | code >> 6 * more);
        while (more-- > 0) out.u8(0x80 | (code >> 6 * more & 0x3f));
    }
    return out.take();
}

}  // namespace

void PassphraseCost::check() const {
    if (passes > max_passes || memory_kib > max_memory_kib) {
        fail(Errc::too_large,
             "the passphrase would cost {} passes over {} KiB; the limits are {} and {} KiB",
             passes, memory_kib, max_passes, max_memory_kib);
    }
    if (passes == 0 || memory_kib < min_memory_kib) {
        fail(Errc::invalid_argument, "a passphrase costs at least 1 pass over {} KiB",
             min_memory_kib);
    }
}

struct Passphrase::Shared {
    SecretBuffer bytes;
    PassphraseCost cost;

    std::mutex mutex;  // guards what follows
    std::pair<PassphraseCost, Bytes> last_request;
    SecretBuffer last_result;
};

Passphrase::Passphrase(ByteView bytes, PassphraseCost cost) : shared_(std::make_shared<Shared>()) {
    const ScrubOnExit scrub;
    cost.check();
    if (bytes.empty()) fail(Errc::invalid_argument, "the passphrase is empty");
    if (bytes.size() > max_bytes) {
        fail(Errc::too_large, "the passphrase has {} bytes; the limit is {}", bytes.size(),
             max_bytes);
    }
    shared_->bytes = SecretBuffer::copy_of(bytes);
    shared_->cost = cost;
}

Passphrase Passphrase::read(const Path& path, PassphraseCost cost) {
    const ScrubOnExit scrub;
    File file = File::for_reading(path);
    SecretBuffer content = file.read_to_end(std::size_t{1} << 20);
    return in_file(file.path(), [&] {
        if (const std::string_view mark = text_of(content.view()).substr(0, 2);
            mark == "\xff\xfe" || mark == "\xfe\xff") {
            content = utf_8_of(content.view(), mark[0] == '\xfe');
        }
        std::string_view text = text_of(content.view());
        if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
        text.remove_suffix(text.ends_with("\r\n") ? 2 : text.ends_with('\n') ? 1 : 0);
        return Passphrase(bytes_of(text), cost);
    });
}

bool Passphrase::operator==(const Passphrase& other) const {
    const SecretBuffer& a = shared_->bytes;
    const SecretBuffer& b = other.shared_->bytes;
    return a.size() == b.size() && sodium_memcmp(a.data(), b.data(), a.size()) == 0;
}

PassphraseCost Passphrase::cost() const noexcept {
    return shared_->cost;
}

SecretBuffer Passphrase::stretched(PassphraseCost cost, ByteView salt) const {
    const ScrubOnExit scrub;
    cost.check();
    if (salt.size() != crypto_pwhash_SALTBYTES) fail(Errc::invalid_argument, "a salt of 16 bytes");
    const std::scoped_lock lock(shared_->mutex);
    if (std::pair request{cost, Bytes(salt.begin(), salt.end())};
        request != shared_->last_request) {
        SecretBuffer result(32);
        const std::string_view text = text_of(shared_->bytes.view());
        if (crypto_pwhash(result.data(), result.size(), text.data(), text.size(), salt.data(),
                          cost.passes, std::size_t{cost.memory_kib} << 10,
                          crypto_pwhash_ALG_ARGON2ID13) != 0) {
            fail(Errc::too_large, "the passphrase needs {} KiB of memory, which is not to be had",
                 cost.memory_kib);
        }
        shared_->last_result = std::move(result);
        shared_->last_request = std::move(request);
    }
    return SecretBuffer::copy_of(shared_->last_result.view());
}

}  // namespace fsig
