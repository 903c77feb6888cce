#include <fcntl.h>

#include "formats/armor_reader.hpp"
#include "formats/blocks.hpp"
#include "formats/excerpt_format.hpp"
#include "formats/seals_reader.hpp"
#include "keys/store/helpers.hpp"
#include "keys/store/key_file.hpp"
#include "src/fail.hpp"

// The readers that may be given a secret key's file, and so know how one is stored.
namespace fsig {

using namespace detail;

namespace {

/// Like `read_blocks`, for a path that may be a secret key's. On failure it gives a better error if
/// the path looks like a key's contents, or if an interrupted change has stranded the key.
std::vector<AnyFile> read_possible_key(const Path& path, std::optional<Kind> expected,
                                       Blocks blocks) try {
    return read_blocks(path, expected, blocks);
} catch (const Error&) {
    check_is_no_secret_itself(path);
    check_key_is_not_stranded(path);
    throw;
}

/// Reads the kinds of file that can be too long to hold in memory. Of seals, it reads only the
/// start.
std::optional<AnyFile> read_long_file(const Path& path) {
    if (holds_seals(path)) {
        if (const auto key = SealsReader({path, compression_by_name(path)}).key())
            return SealsInfo{*key};
    }
    if (kind_at(start_of_file(path)) != Kind::log_excerpt) return std::nullopt;
    File file(path, O_RDONLY);
    if (file.size() <= max_public_file_bytes) return std::nullopt;
    return with_context(path.native(), [&] {
        ArmorReader armor(std::bind_front(&File::read_full, &file), max_excerpt_text_bytes);
        armor.next_block(Kind::log_excerpt);
        const LogExcerptInfo info = describe_excerpt(std::bind_front(&ArmorReader::read, &armor));
        armor.finish();
        return info;
    });
}

std::vector<AnyFile> read_any_kind(const Path& path, Blocks blocks) {
    const auto long_file = read_long_file(path);
    return long_file ? std::vector{*long_file} : read_possible_key(path, std::nullopt, blocks);
}

}  // namespace

SecretKeyInfo read_secret_key_info(const Path& path) {
    return std::get<SecretKeyInfo>(read_possible_key(path, Kind::secret_key, Blocks::one).front());
}

std::vector<AnyFile> read_every_block(const Path& path) {
    return read_any_kind(path, Blocks::several);
}

AnyFile read_any(const Path& path) {
    return read_any_kind(path, Blocks::one).front();
}

}  // namespace fsig
