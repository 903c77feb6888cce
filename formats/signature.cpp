#include "fsig/signature.hpp"

#include <fcntl.h>

#include "formats/statement.hpp"
#include "fsig/scheme_name.hpp"
#include "src/hash/hash.hpp"
#include "src/os/file.hpp"

namespace fsig {

using namespace detail;

namespace {

Digest hash_to_end(File file) {
    Sha256 hash;
    file.read_in_blocks("hashing", [&](ByteView block) { hash.update(block); });
    return hash.finish();
}

}  // namespace

Digest hash_bytes(ByteView data) {
    return sha256({data});
}

Digest hash_file(const std::filesystem::path& path) {
    return hash_to_end(File(path, O_RDONLY));
}

Digest hash_stream(int descriptor, const std::string& name) {
    return hash_to_end(File::duplicate(descriptor, name));
}

struct Hasher::State : Sha256 {};

Hasher::Hasher() = default;
Hasher::Hasher(Hasher&& other) noexcept = default;
Hasher& Hasher::operator=(Hasher&& other) noexcept = default;
Hasher::~Hasher() = default;

Hasher::State& Hasher::state() {
    if (!state_) state_ = std::make_unique<State>();
    return *state_;
}

void Hasher::update(ByteView piece) {
    state().update(piece);
}

Digest Hasher::finish() {
    const Digest digest = state().finish();
    state_.reset();
    return digest;
}

void Labels::check() const {
    const auto check_one = [](std::string_view what, std::size_t size, std::size_t limit) {
        if (size > limit) {
            fail(Errc::too_large, "{} has {} bytes; the limit is {}", what, size, limit);
        }
    };
    check_one("the namespace", name_space.size(), max_namespace_bytes);
    check_one("the comment", comment.size(), max_comment_bytes);
}

Signature Signature::decode(ByteView encoding) {
    Reader in(encoding);
    Signature signature;
    signature.fingerprint = in.array<sizeof(Digest)>("the fingerprint");
    signature.scheme = text_of(in.field("the scheme's name", max_scheme_name_bytes));
    signature.period = Period{in.u64("the period")};
    signature.labels.name_space = text_of(in.field("the namespace", Labels::max_namespace_bytes));
    signature.labels.comment = text_of(in.field("the comment", Labels::max_comment_bytes));
    const ByteView raw = in.field("the signature");
    signature.raw.assign(raw.begin(), raw.end());
    in.finish();
    return signature;
}

Bytes Signature::encode() const {
    labels.check();
    Writer out;
    out.bytes(fingerprint).field(scheme).u64(period.value);
    out.field(labels.name_space).field(labels.comment).field(raw);
    return out.take();
}

Bytes Signature::statement(const Digest& data) const {
    return statement_of("fsig file statement v1", fingerprint, period, labels, data);
}

}  // namespace fsig
