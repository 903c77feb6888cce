#include "trust/keyring_files.hpp"

#include <fcntl.h>

#include <algorithm>
#include <exception>

#include "formats/blocks.hpp"
#include "src/encoding/text.hpp"
#include "src/fail.hpp"
#include "src/os/content_reader.hpp"
#include "src/os/parallel.hpp"

namespace fsig::detail {

namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

/// Such as a.revoked, a.REV, a.revocation.txt or a.revoked~, but not a signature of one.
bool is_named_as_a_revocation(const Path& path) {
    std::string name = in_small_letters(path.filename());
    if (name.ends_with('~')) name.pop_back();
    for (const char* ending : {".fsig", ".asc", ".sig", ".minisig"}) {
        if (name.ends_with(ending) && status_of(Path(path).replace_extension())) return false;
    }
    name += '.';
    return std::ranges::any_of(std::array{".rev.", ".revoked.", ".revocation.", ".revocations."},
                               [&](auto word) { return name.find(word) != std::string::npos; });
}

/// Version control keeps the keyring's past there, in forms of its own.
bool is_history(const Path& folder) {
    return std::ranges::count(std::array{".git", ".hg", ".svn", ".jj"},
                              folder.filename().native()) != 0;
}

void list_files(const KeyringFile& folder, unsigned depth, std::vector<KeyringFile>& files,
                std::size_t& seen) {
    if (depth > Keyring::max_depth)
        fail(Errc::too_large, "{}: is more than {} folders deep in the keyring",
             folder.path.string(), Keyring::max_depth);
    std::error_code error;
    for (fs::directory_iterator next(folder.path, error), end; !error && next != end;
         next.increment(error)) {
        if (++seen > Keyring::max_files)
            fail(Errc::too_large, "{}: a keyring has at most {} files", folder.path.string(),
                 Keyring::max_files);
        const std::string name = next->path().filename();
        KeyringFile entry{next->path(), (depth == 0 ? "" : folder.name + "/") + name,
                          folder.is_hidden || name.starts_with('.')};
        std::error_code unreadable;
        if (next->is_regular_file(unreadable)) {
            files.push_back(std::move(entry));
        } else if (next->is_directory(unreadable)) {
            // Docker makes one in place of a file that it should mount and cannot find.
            if (is_named_as_a_revocation(entry.path) && fs::is_empty(entry.path, unreadable))
                fail(Errc::malformed, "{}: is named as a revocation, but is an empty folder",
                     entry.path.string());
            if (!is_history(entry.path)) list_files(entry, depth + 1, files, seen);
        } else if (!entry.is_hidden || is_named_as_a_revocation(entry.path)) {
            fail(Errc::storage, "{}: cannot read it: {}", entry.path.string(),
                 unreadable ? unreadable.message().c_str() : "it is not a regular file");
        }
    }
    if (error)
        fail(Errc::storage, "{}: cannot read it as a keyring's folder: {}", folder.path.string(),
             error.message());
}

/// Whether any of these words is in the file, whatever encodings and white space it has.
bool mentions(const SecretBuffer& saved, std::initializer_list<std::string_view> words) {
    SecretBuffer letters(saved.size());
    const auto last = std::ranges::copy_if(saved.view(), letters.data(), [](std::uint8_t c) {
                          return c > ' ' && c < 0x80;
                      }).out;
    const std::string_view text = text_of({letters.data(), last});
    return std::ranges::any_of(words,
                               [&](auto word) { return text.find(word) != std::string::npos; });
}

bool mentions_a_block(const KeyringFile& file, const SecretBuffer& saved) {
    if (file.is_hidden) return mentions(saved, {"FSIGREVOCATION"});
    return mentions(saved, {"-BEGINFSIG", "-ENDFSIG", "FSIGREVOCATION", "FSIGPUBLICKEY"});
}

/// A file that was emptied or cut short may have nothing left but its name.
bool is_named_as_ours(const KeyringFile& file) {
    return is_named_as_a_revocation(file.path) ||
           (!file.is_hidden && file.path.extension() == ".pub");
}

constexpr std::string_view gzip_mark = "\x1f\x8b\x08";
/// macOS keeps the attributes of a file NAME in such a file, ._NAME, where it has no other place.
constexpr std::string_view apple_double_mark = "\x00\x05\x16\x07"sv;

void refuse_compressed(std::string_view start) {
    constexpr std::array<std::pair<std::string_view, const char*>, 10> marks{{
        {gzip_mark, "gzip twice"},
        {"\375"
         "7zXZ",
         "xz"},
        {"\x5d\x00\x00"sv, "lzma"},
        {"\x28\xb5\x2f\xfd", "zstd"},
        {"BZh", "bzip2"},
        {"\x1f\x9d", "compress"},
        {"LZIP", "lzip"},
        {"\x04\x22\x4d\x18", "lz4"},
        {"PK\x03\x04", "zip"},
        {"7z\xbc\xaf", "7-Zip"},
    }};
    for (const auto& [mark, name] : marks) {
        if (start.starts_with(mark))
            fail(
                Errc::unsupported,
                "it is compressed with {}, and so may hide a revocation; uncompress it, or take it "
                "out of the keyring",
                name);
    }
}

SecretBuffer read_part(ContentReader& content, std::uint64_t offset, std::size_t size) {
    SecretBuffer part(size);
    part.resize(content.read_at(offset, part.span()));
    return part;
}

/// Searches a file that is too large to be one of ours, from its first `part` on.
void check_large_file(const KeyringFile& file, ContentReader& content, SecretBuffer part) {
    constexpr std::size_t overlap = 4096;
    for (std::uint64_t offset = part.size();;) {
        if (is_named_as_ours(file) || mentions_a_block(file, part))
            fail(
                Errc::too_large,
                "too large: it may hold a key or a revocation, and the limit for such a file is {} "
                "MiB",
                max_public_file_bytes >> 20);
        SecretBuffer next(overlap + (std::size_t{1} << 20));
        std::ranges::copy(part.view().last(overlap), next.data());
        const std::size_t count = content.read_at(offset, next.span().subspan(overlap));
        if (count == 0) return;
        if (offset += count; offset > Keyring::max_file_bytes)
            fail(Errc::too_large, "too large: the limit for any file in a keyring is {} MiB",
                 Keyring::max_file_bytes >> 20);
        next.resize(overlap + count);
        part = std::move(next);
    }
}

/// A key counts only in a file NAME.pub. Otherwise a key would be trusted if it were appended to a
/// revocation, left in an editor's backup, or quoted in a README.
void sort_blocks(KeyringFile& file, const SecretBuffer& saved, KeyReader& keys) {
    const bool is_named_as_a_key = !file.is_hidden && file.path.extension() == ".pub";
    for (AnyFile& block : decode_blocks(saved, std::nullopt, Blocks::several, &keys)) {
        if (std::holds_alternative<SecretKeyInfo>(block))
            fail(Errc::malformed,
                 "this is a secret key; take it out of the keyring, and count it as exposed if "
                 "others can read the keyring");
        if (auto* revocation = std::get_if<Revocation>(&block))
            file.revocations.push_back(std::move(*revocation));
        file.is_signed_keyring |= std::holds_alternative<KeyringInfo>(block);
        auto* key = std::get_if<PublicKey>(&block);
        if (key == nullptr || file.is_hidden) continue;
        if (!is_named_as_a_key)
            fail(Errc::malformed,
                 "it holds a public key, but its name does not end in .pub; remove the key, or put "
                 "it in a file NAME.pub if it is to be trusted");
        if (file.key)
            fail(Errc::malformed,
                 "it holds several public keys, and a keyring has one to a file, so that each has "
                 "a name");
        file.key = *key;
    }
    if (is_named_as_a_key && !file.key && file.revocations.empty())
        fail(Errc::malformed, "it holds no public key");
    if (is_named_as_a_revocation(file.path) && !file.key && file.revocations.empty())
        fail(Errc::malformed, "it is named as a revocation, but holds none");
    for (const Revocation& revocation : file.revocations) {
        if (file.key && revocation.fingerprint != file.key->fingerprint())
            fail(Errc::malformed,
                 "it holds a public key and a revocation of another key; give each its own file");
    }
}

void read_keyring_file(KeyringFile& file, KeyReader& keys) {
    ContentReader content(file.path, Compression::none);
    const std::size_t most = max_public_file_bytes + 1;
    SecretBuffer saved =
        read_part(content, 0, std::min<std::uint64_t>(content.file().size(), most));
    const std::string own_name = file.path.filename();
    if (own_name.starts_with("._") && text_of(saved.view()).starts_with(apple_double_mark)) return;
    // A name such as revoked/a or revocations.txt may be that of prose, but not of an empty file.
    const std::string name = in_small_letters(file.name);
    if (saved.view().empty() && !own_name.starts_with('.') &&
        (name.find("revoked") != std::string::npos || name.find("revocation") != std::string::npos))
        fail(Errc::malformed, "{}: is named as a revocation, but is empty", file.path.string());
    with_context(file.path.native(), [&] {
        if (text_of(saved.view()).starts_with(gzip_mark)) {
            content = ContentReader(file.path, Compression::gzip);
            saved = read_part(content, 0, most);
        }
        refuse_compressed(text_of(saved.view()));
        if (saved.size() == most) return check_large_file(file, content, std::move(saved));
        file.has_rules = (name.find("polic") != std::string::npos || name.ends_with(".toml")) &&
                         mentions(saved, {"[key."});
        if (is_named_as_ours(file) || mentions_a_block(file, saved)) sort_blocks(file, saved, keys);
    });
}

}  // namespace

std::vector<KeyringFile> read_keyring_files(const Path& folder) {
    std::vector<KeyringFile> files;
    std::size_t seen = 0;
    list_files({folder, "", false}, 0, files, seen);
    std::ranges::sort(files, {}, &KeyringFile::name);
    KeyReader keys;
    std::vector<std::exception_ptr> errors(files.size());
    parallel_for(files.size(), [&](std::size_t i) {
        try {
            read_keyring_file(files[i], keys);
        } catch (const Error&) {
            errors[i] = std::current_exception();  // so that the first by name is reported
        }
    });
    for (const std::exception_ptr& error : errors) {
        if (error) std::rethrow_exception(error);
    }
    return files;
}

}  // namespace fsig::detail
