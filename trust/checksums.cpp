#include "fsig/checksums.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "src/encoding/text.hpp"
#include "src/fail.hpp"

namespace fsig {

using namespace detail;

namespace {

struct KnownHash {
    std::string_view tag;  // in capitals; a line with no tag gets the first that has its length
    std::size_t digits;
    std::optional<HashKind> kind;  // none for a weak hash
};

constexpr std::array<KnownHash, 18> known_hashes{{
    {"SHA256", 64, HashKind::sha256},
    {"SHA384", 96, HashKind::sha384},
    {"SHA512 OR BLAKE2B", 128, HashKind::sha512_or_blake2b},
    {"SHA512", 128, HashKind::sha512},
    {"SHA-256", 64, HashKind::sha256},
    {"SHA-384", 96, HashKind::sha384},
    {"SHA-512", 128, HashKind::sha512},
    {"SHA2-256", 64, HashKind::sha256},
    {"SHA2-384", 96, HashKind::sha384},
    {"SHA2-512", 128, HashKind::sha512},
    {"SHA3-256", 64, HashKind::sha3_256},
    {"SHA3-512", 128, HashKind::sha3_512},
    {"BLAKE2B", 128, HashKind::blake2b},
    {"BLAKE2B-512", 128, HashKind::blake2b},
    {"BLAKE2B512", 128, HashKind::blake2b},
    {"MD5", 32, {}},
    {"SHA1", 40, {}},
    {"SHA224", 56, {}},
}};

constexpr std::string_view hex_characters = "0123456789abcdefABCDEF";
constexpr std::string_view blanks = " \t";

std::string_view after_blanks(std::string_view text) {
    return text.substr(std::min(text.find_first_not_of(blanks), text.size()));
}

std::string_view before_blanks(std::string_view text) {
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string unescaped_name(std::string_view text) {
    std::string name;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] != '\\') {
            name += text[i];
            continue;
        }
        const std::size_t which =
            ++i < text.size() ? std::string_view("\\nr").find(text[i]) : std::string::npos;
        if (which == std::string::npos)
            fail(Errc::malformed,
                 "the name has a backslash that is not followed by n, r or another");
        name += std::string_view("\\\n\r")[which];
    }
    return name;
}

struct HashLine {
    std::string tag;  // empty if the line has none
    std::string name;
    std::string_view hex;
};

/// `HASH  NAME`, `TAG (NAME) = HASH`, or OpenSSL's `TAG(NAME)= HASH`.
HashLine split_hash_line(std::string_view line) {
    const bool has_escapes = line.starts_with('\\');
    line.remove_prefix(has_escapes ? 1 : 0);
    HashLine parts;
    std::string_view name;
    const std::size_t digits = std::min(line.find_first_not_of(hex_characters), line.size());
    if (digits >= 32 && before_blanks(line).size() == digits)
        fail(Errc::malformed, "it is a bare hash, with no name of a file");
    // A name may itself contain ")", so its end is found from the end of the line.
    const std::size_t open = line.find('(');
    const std::size_t close = line.rfind(')');
    if (digits >= 32 && blanks.find(line[digits]) != std::string::npos) {
        parts.hex = line.substr(0, digits);
        name = line.substr(digits + 1);
        // The mark for text or binary mode. BSD's `sha256 -r` leaves it out.
        if (name.size() > 1 && (name[0] == ' ' || name[0] == '*')) name.remove_prefix(1);
    } else if (open > 0 && open <= 16 && close != std::string::npos && open < close &&
               after_blanks(line.substr(close + 1)).starts_with('=')) {
        for (const char c : before_blanks(line.substr(0, open)))
            parts.tag += static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
        name = line.substr(open + 1, close - open - 1);
        parts.hex = before_blanks(after_blanks(after_blanks(line.substr(close + 1)).substr(1)));
    }
    if (name.empty() || parts.hex.find_first_not_of(hex_characters) != std::string::npos)
        fail(Errc::malformed, "it is neither `HASH  NAME` nor `SHA256 (NAME) = HASH`");
    if (name.find('\0') != std::string::npos)
        fail(Errc::malformed, "it has a zero byte, as a list from `sha256sum --zero` does");
    parts.name = has_escapes ? unescaped_name(name) : std::string(name);
    return parts;
}

ListedFile with_strong_hash(const HashLine& line) {
    const auto* const known = std::ranges::find_if(known_hashes, [&](const KnownHash& each) {
        return line.tag.empty() ? each.digits == line.hex.size() : each.tag == line.tag;
    });
    if (known == known_hashes.end() && !line.tag.empty())
        fail(Errc::malformed, "fsig does not check {} hashes", line.tag);
    if (known == known_hashes.end() || known->digits != line.hex.size())
        fail(Errc::malformed, "its hash has the wrong length, {} digits", line.hex.size());
    if (!known->kind) fail(Errc::malformed, "{} is too weak to vouch for a file", known->tag);
    const Bytes hash = from_hex(line.hex);
    ListedFile file{line.name, {}, {hash.begin() + sizeof(Digest), hash.end()}, *known->kind};
    std::copy_n(hash.begin(), sizeof(Digest), file.hash.begin());
    return file;
}

[[noreturn]] void refuse_format(const char* name) {
    fail(Errc::malformed, "it is {}, which fsig does not read; make the list with sha256sum", name);
}

/// Says which format a list with no usable line is in, if that is a known one.
void refuse_known_format(std::string_view text) {
    constexpr std::array<std::pair<std::string_view, const char*>, 7> signs{{
        {"CertUtil:", "the output of certutil"},
        {" hash of ", "the output of certutil"},
        {"Algorithm  ", "the output of PowerShell's Get-FileHash"},
        {"Algorithm :", "the output of PowerShell's Get-FileHash"},
        {"\"Algorithm\",", "the output of PowerShell's Get-FileHash"},
        {"DIST ", "a Gentoo Manifest"},
        {"%%%% HASHDEEP", "the output of hashdeep"},
    }};
    for (const auto& [sign, name] : signs) {
        if (text.find(sign) != std::string::npos) refuse_format(name);
    }
    if (text.starts_with('{') || text.starts_with('[')) refuse_format("JSON");
    if (text.starts_with('<')) refuse_format("HTML or XML");
}

/// Takes a list's lines one by one. Like `sha256sum -c`, it passes over those that it cannot use.
class ListReader {
public:
    void add(std::size_t number, std::string_view line) {
        if (is_pgp_armor(line) || line.empty() || line.starts_with('#')) return;
        // Its lines would pass for ours, with each file's size as the start of its name.
        if (line == "SHA256:" || line == "Checksums-Sha256:")
            refuse_format("a Debian Release, .changes or .dsc file");
        std::string name;
        try {
            const HashLine parts = split_hash_line(line);
            name = parts.name;
            files_.push_back(with_strong_hash(parts));
            vouched_for_.insert(name);
        } catch (const Error& error) {
            if (!name.empty() || nameless_++ <= most_unused)
                unused_.emplace_back(name, formatted("line {}: {}", number, error.what()));
        }
    }

    std::vector<ListedFile> finish(std::string_view text,
                                   const std::function<void(const std::string&)>& warn) && {
        if (files_.empty()) {
            refuse_known_format(text);
            fail(Errc::malformed, "it lists no files{}{}", unused_.empty() ? "" : ": ",
                 unused_.empty() ? "" : unused_.front().second.c_str());
        }
        // Many lists give a weak hash of each file beside a strong one.
        std::erase_if(unused_, [&](const auto& line) { return vouched_for_.contains(line.first); });
        for (std::size_t i = 0; warn && i < std::min(unused_.size(), most_unused); ++i) {
            const auto& [name, reason] = unused_[i];
            warn(name.empty() ? reason + ", so it is passed over"
                              : formatted("{}, so {} is not checked", reason, name));
        }
        if (warn && unused_.size() > most_unused) warn("more lines than those are passed over");
        return std::move(files_);
    }

private:
    static constexpr std::size_t most_unused = 20;  // that get a warning

    /// Also removes the escape that a clearsigned text may have at the start of a line.
    bool is_pgp_armor(std::string_view& line) {
        const std::string_view bare = before_blanks(line);
        if (bare == "-----BEGIN PGP SIGNED MESSAGE-----") {
            is_clearsigned_ = true;
            armor_until_ = "";
        } else if (bare == "-----BEGIN PGP SIGNATURE-----") {
            armor_until_ = "-----END PGP SIGNATURE-----";
        } else if (!armor_until_) {
            if (is_clearsigned_ && line.starts_with("- ")) line.remove_prefix(2);
            return false;
        } else if (bare == *armor_until_) {
            armor_until_.reset();
        }
        return true;
    }

    std::vector<ListedFile> files_;
    std::set<std::string> vouched_for_;
    std::vector<std::pair<std::string, std::string>> unused_;  // a name, if any, and a reason
    std::size_t nameless_ = 0;
    bool is_clearsigned_ = false;
    std::optional<std::string_view> armor_until_;
};

}  // namespace

std::vector<ListedFile> parse_checksum_list(ByteView list,
                                            const std::function<void(const std::string&)>& warn) {
    if (list.size() > max_checksum_list_bytes)
        fail(Errc::too_large, "too large: the limit is {} MiB", max_checksum_list_bytes >> 20);
    const SecretBuffer decoded = decode_text(SecretBuffer::copy_of(list));
    std::string_view rest = text_of(decoded.view());
    // A name may hold a CR, so a CR alone ends a line only in a list that has no LF.
    const char line_end = rest.find('\n') == std::string::npos ? '\r' : '\n';
    ListReader reader;
    for (std::size_t number = 1; !rest.empty(); ++number) {
        std::string_view line = rest.substr(0, rest.find(line_end));
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
        line.remove_suffix(line.ends_with('\r') ? 1 : 0);
        reader.add(number, after_blanks(line));
    }
    return std::move(reader).finish(text_of(decoded.view()), warn);
}

}  // namespace fsig
