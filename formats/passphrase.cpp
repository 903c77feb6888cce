#include "fsig/passphrase.hpp"

#include <mutex>

#include "formats/secret_key_format.hpp"
#include "src/encoding/text.hpp"
#include "src/fail.hpp"
#include "src/os/file.hpp"
#include "src/secret/random.hpp"
#include "src/secret/scrub.hpp"
#include "src/sodium.hpp"

namespace fsig {

using namespace detail;

// These limits are part of the format, since a key file names its own cost.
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
    if (std::error_code error; path != "/dev/stdin" && !std::filesystem::exists(path, error) &&
                               error != std::errc::permission_denied) {
        fail(Errc::storage,
             "the passphrase file cannot be found. Its name is not shown, in case it is the "
             "passphrase itself, which would now count as exposed; a file's name is wanted");
    }
    File file = File::for_reading(path);
    SecretBuffer content = file.read_to_end(std::size_t{1} << 20);
    return with_context(file.path().native(), [&] {
        content = decode_text(std::move(content));
        std::string_view text = text_of(content.view());
        text.remove_suffix(text.ends_with("\r\n") ? 2 : text.ends_with('\n') ? 1 : 0);
        return Passphrase(bytes_of(text), cost);
    });
}

bool Passphrase::operator==(const Passphrase& other) const {
    const SecretBuffer& a = shared_->bytes;
    const SecretBuffer& b = other.shared_->bytes;
    return a.size() == b.size() && sodium_memcmp(a.data(), b.data(), a.size()) == 0;
}

std::optional<std::string> Passphrase::likely_mistake() const {
    const ScrubOnExit scrub;
    const SecretBuffer lines =
        without_white_space(SecretBuffer::copy_of(shared_->bytes.view()), Keep::line_ends);
    const std::string_view text = text_of(lines.view());
    if (text.find_first_not_of('\n') == std::string_view::npos) return "is only white space";
    if (text.ends_with('\n')) return "ends in a blank line, which counts as part of it";
    const auto is_blank = [](std::uint8_t c) { return c == ' ' || c == '\t' || c == '\r'; };
    if (is_blank(shared_->bytes.view().back()))
        return "ends in white space, which counts as part of it";
    if (is_blank(shared_->bytes.view().front()) || text.starts_with('\n'))
        return "starts with white space, which counts as part of it";
    return std::nullopt;
}

PassphraseCost Passphrase::cost() const noexcept {
    return shared_->cost;
}

Stretching detail::choose_stretching(const Passphrase& passphrase) {
    Stretching stretching{passphrase.cost()};
    fill_random(stretching.salt);
    return stretching;
}

SecretBuffer detail::stretch(const Passphrase& passphrase, const Stretching& stretching) {
    const auto& [cost, salt] = stretching;
    auto& shared = *passphrase.shared_;
    const ScrubOnExit scrub;
    cost.check();
    static_assert(sizeof salt == crypto_pwhash_SALTBYTES);
    const std::scoped_lock lock(shared.mutex);
    if (std::pair request{cost, Bytes(salt.begin(), salt.end())}; request != shared.last_request) {
        SecretBuffer result(32);
        const std::string_view text = text_of(shared.bytes.view());
        if (crypto_pwhash(result.data(), result.size(), text.data(), text.size(), salt.data(),
                          cost.passes, std::size_t{cost.memory_kib} << 10,
                          crypto_pwhash_ALG_ARGON2ID13) != 0) {
            fail(Errc::too_large,
                 "the passphrase needs {} KiB of memory, and that much is not available",
                 cost.memory_kib);
        }
        shared.last_result = std::move(result);
        shared.last_request = std::move(request);
    }
    return SecretBuffer::copy_of(shared.last_result.view());
}

}  // namespace fsig
