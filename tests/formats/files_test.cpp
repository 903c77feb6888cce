#include "formats/armor_reader.hpp"
#include "src/encoding/codec.hpp"
#include "tests/support/support.hpp"

namespace files_test {

using namespace test;
using fsig::detail::Kind;
using fsig::detail::Writer;

namespace {

struct Signed {
    Folder folder;
    fsig::PublicKey key = fsig::generate_key_files(folder / "k.key", folder / "k.pub",
                                                   stored_parameters("toy"), {.allow_weak = true});
    fsig::Digest data = fsig::hash_bytes(fsig::bytes_of("abc"));
    fsig::Signature signature = fsig::Signer::open(folder / "k.key").sign(data, {"git", "v1"});
    std::string text = fsig::to_text(signature);
};

std::string replaced(std::string text, std::string_view from, std::string_view to) {
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
    return text;
}

std::string utf_16(std::string_view text, bool big_endian) {
    std::string wide;
    for (const char c : text) wide.append({big_endian ? '\0' : c, big_endian ? c : '\0'});
    return wide;
}

std::string armored(fsig::detail::Label kind, ByteView payload) {
    return std::string(fsig::text_of(fsig::detail::armor(kind, payload).view()));
}

}  // namespace

TEST_CASE("each kind of file reads back as it was written", "[files]") {
    const Signed s;
    const std::string parameters = read_text(Path(FSIG_VECTORS) / "toy.params");
    CHECK(fsig::to_text(fsig::parse_parameters(parameters)) == parameters);
    CHECK(fsig::to_text(fsig::read_public_key(s.folder / "k.pub")) ==
          read_text(s.folder / "k.pub"));
    CHECK(fsig::parse_public_key(fsig::to_text(s.key)).fingerprint() == s.key.fingerprint());
    CHECK(fsig::parse_signature(s.text) == s.signature);
    CHECK(fsig::read_secret_key_info(s.folder / "k.key").public_key.encoding() == s.key.encoding());
    CHECK(s.text.starts_with("-----BEGIN FSIG SIGNATURE V1-----\n"));
    for (std::size_t size = 0; size < 100; ++size) {
        const Bytes payload = Random(size).bytes(size);
        CHECK(copy_of(fsig::detail::unarmor(fsig::detail::armor(Kind::secret_key, payload), {})
                          .payload) == payload);
    }
}

TEST_CASE("text may be saved in any of the usual ways", "[files]") {
    const Signed s;
    const std::string crlf = replaced(s.text, "\n", "\r\n");
    for (const std::string& variant :
         {crlf, replaced(s.text, "\n", "\r"), "\xef\xbb\xbf" + s.text,
          replaced(s.text, "\n", " \t\n\n  "), replaced(s.text, "\n", ""),
          replaced(s.text, "\n", " "), replaced(s.text, "A", "\nA"), "\n\n" + s.text,
          "\xff\xfe" + utf_16(crlf, false), "\xfe\xff" + utf_16(crlf, true)}) {
        CHECK(fsig::parse_signature(variant) == s.signature);
    }
}

TEST_CASE("any truncation or flipped bit of the text is caught as damage", "[files]") {
    const Signed s;
    for (std::size_t size = 0; size + 1 < s.text.size(); ++size) {
        CHECK_ERROR(malformed, "", fsig::parse_signature(s.text.substr(0, size)));
    }
    for (std::size_t bit = 0; bit < 8 * (s.text.size() - 1); ++bit) {
        std::string changed = s.text;
        changed[bit / 8] = static_cast<char>(changed[bit / 8] ^ 1 << bit % 8);
        CAPTURE(bit);
        REQUIRE_THROWS_AS(fsig::parse_signature(changed), fsig::Error);
    }
}

TEST_CASE("damage to one of two blocks never leaves just the other", "[files]") {
    const Signed s;
    const std::string block = fsig::to_text(s.key);
    const std::string both = block + block;
    REQUIRE(fsig::parse_public_keys(both).size() == 2);
    const auto check = [](const std::string& text) {
        CAPTURE(text);
        std::size_t count = 0;
        try {
            count = fsig::parse_public_keys(text).size();
        } catch (const fsig::Error&) {
            return;
        }
        REQUIRE(count == 2);
    };
    // Up to five dashes could be a rule under the first block.
    for (std::size_t size = block.size() + 6; size < both.size(); ++size)
        check(both.substr(0, size));
    for (std::size_t lost = 1; lost + 9 < block.size(); ++lost) check(both.substr(lost));
    for (std::size_t at = 0; at < both.size(); ++at) {
        check(std::string(both).erase(at, 1));
        check(std::string(both).replace(at, 1, "#"));
    }
    // Both of its lines damaged alike, as by a word processor.
    for (const auto& [from, to] :
         std::vector<std::pair<std::string, std::string>>{{"-----", "\u2014\u2013"},
                                                          {"-----", ""},
                                                          {"-----", "----"},
                                                          {"FSIG", "fsig"},
                                                          {"FSIG", "PGP"}}) {
        CHECK_ERROR(malformed, "line 1 is a stray or damaged",
                    fsig::parse_public_keys(replaced(block, from, to) + block));
    }
}

TEST_CASE("a passphrase's file is UTF-16 only if it is marked so", "[files]") {
    const Folder folder;
    const auto reads_as = [&](const std::string& saved, const std::string& meant) {
        write_text(folder / "p", saved);
        return fsig::Passphrase::read(folder / "p") == fsig::Passphrase(fsig::bytes_of(meant));
    };
    using namespace std::string_literals;
    CHECK(reads_as("\xff\xfe\xe9\x00\x3d\xd8\x11\xdd\r\x00\n\x00"s, "\u00e9\U0001f511"));
    CHECK(reads_as("\xfe\xff\x00\xe9\xd8\x3d\xdd\x11"s, "\u00e9\U0001f511"));
    CHECK(reads_as("\xef\xbb\xbf x \n", " x "));
    CHECK(reads_as("x\x00y\x00\xff"s, "x\x00y\x00\xff"s));
    for (const std::string& broken : {"\xff\xfex\x00\x3d\xd8"s, "\xff\xfe\x11\xddx\x00"s})
        CHECK_ERROR(malformed, "UTF-16", reads_as(broken, "x"));
}

TEST_CASE("each fault of the text is named", "[files]") {
    const Signed s;
    const auto parse = fsig::parse_signature;
    CHECK_ERROR(malformed, "empty", parse(" \n"));
    CHECK_ERROR(malformed, "not a signature", parse("untrusted comment: minisign"));
    CHECK_ERROR(malformed, "this is a public key, not a signature", parse(fsig::to_text(s.key)));
    CHECK_ERROR(malformed, "truncated", parse(s.text.substr(0, 100)));
    CHECK_ERROR(malformed, "2 blocks", parse(s.text + s.text));
    CHECK_ERROR(malformed, "not base64", parse(replaced(s.text, "AAAA", "AA.A")));
    CHECK_ERROR(malformed, "UTF-16", parse("\xff\xfe" + utf_16(s.text, false) + "x"));
    CHECK_ERROR(malformed, "byte order mark", parse(utf_16(s.text, false)));
    CHECK_ERROR(malformed, "checksum", parse(replaced(s.text, "AAAA", "AAAB")));
    CHECK_ERROR(malformed, "checksum",
                fsig::parse_public_key(replaced(s.text, "SIGNATURE", "PUBLIC KEY")));
    CHECK_ERROR(malformed, "first line", parse(replaced(s.text, "V1-", "V01-")));
    CHECK_ERROR(unsupported, "version 2 needs a newer", parse(replaced(s.text, "V1-", "V2-")));
    CHECK_ERROR(unsupported, "unknown kind", parse(replaced(s.text, "SIGNATURE", "WILL")));
    CHECK_ERROR(too_large, "4 MiB", parse(s.text + std::string(fsig::max_public_file_bytes, ' ')));
    CHECK_ERROR(too_large, "/dev/zero: too large", fsig::read_any("/dev/zero"));
    CHECK_ERROR(storage, "none: cannot open it", fsig::read_any(s.folder / "none"));
}

TEST_CASE("a public key's bytes have one accepted form", "[files]") {
    const Signed s;
    const auto decode = [&](const char* name, const char* schedule, const char* recovery,
                            const char* tail) {
        Writer out;
        out.field(name).field(s.key.domain()->encoding());
        out.field(name == std::string_view("hw-std") ? Bytes(10 * s.key.raw().size(), 1)
                                                     : s.key.raw());
        return fsig::PublicKey::decode(
            out.field(schedule).field(recovery).bytes(fsig::bytes_of(tail)).view());
    };
    CHECK(decode("hw-ro", "", "", "").fingerprint() == s.key.fingerprint());
    CHECK_ERROR(malformed, "spelled", decode("hw-ro ", "", "", ""));
    CHECK_ERROR(malformed, "spelled", decode("hw-std", "", "", ""));
    CHECK_ERROR(malformed, "can be forged", decode("hw-std(2)", "", "", ""));
    CHECK_ERROR(malformed, "no scheme", decode("rot13", "", "", ""));
    CHECK_ERROR(malformed, "stray", decode("hw-ro", "", "", "x"));
    CHECK_ERROR(malformed, "schedule", decode("hw-ro", "x", "", ""));
    CHECK_ERROR(malformed, "recovery", decode("hw-ro", "", "x", ""));
}

TEST_CASE("a secret key with a damaged setting is refused by name", "[files]") {
    const Signed s;
    Writer out;
    out.field(s.key.encoding()).u64(0).field("x").field("").field("").field("").field("");
    write_text(s.folder / "k.key", armored({Kind::secret_key, 2}, out.view()));
    CHECK_ERROR(malformed, "passphrase", fsig::Signer::open(s.folder / "k.key"));
}

TEST_CASE("every bit of a signature's bytes is signed or checked", "[files]") {
    const Signed s;
    const fsig::Verifier verifier(s.key, {.name_space = "git", .allow_weak = true});
    const Bytes bytes = s.signature.encode();
    REQUIRE(verifier.verify(s.data, fsig::Signature::decode(bytes)).good());
    std::size_t parsed = 0;
    for (std::size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
        Bytes changed = bytes;
        changed[bit / 8] ^= static_cast<std::uint8_t>(1U << bit % 8);
        fsig::Signature signature;
        try {
            signature = fsig::Signature::decode(changed);
        } catch (const fsig::Error&) {
            continue;
        }
        ++parsed;
        REQUIRE(signature.encode() == changed);
        REQUIRE_FALSE(verifier.verify(s.data, signature).period);
    }
    CHECK(parsed == 8 * (bytes.size() - 16));  // all but the four lengths
}

TEST_CASE("the verifier tells its verdicts apart", "[files]") {
    const Signed s;
    const auto verdict = [&](const char* name_space, std::optional<Period> before,
                             const fsig::Digest& data) {
        return fsig::Verifier(s.key, {name_space, before, true}).verify(data, s.signature).verdict;
    };
    CHECK(verdict("git", {}, s.data) == fsig::Verdict::good);
    CHECK(verdict("git", Period{1}, s.data) == fsig::Verdict::good);
    CHECK(verdict("git", Period{0}, s.data) == fsig::Verdict::after_cutoff);
    CHECK(verdict("", Period{0}, s.data) == fsig::Verdict::other_namespace);
    CHECK(verdict("git", Period{0}, {}) == fsig::Verdict::invalid);
    CHECK(fsig::Verifier(Signed().key, {.allow_weak = true}).verify(s.data, s.signature).verdict ==
          fsig::Verdict::other_key);
    CHECK_ERROR(weak, "510 bits", fsig::Verifier(s.key));
}

TEST_CASE("an output replaces nothing unasked, and never a secret key", "[files]") {
    const Signed s;
    const Path out = s.folder / "out";
    fsig::write_file(out, "one");
    CHECK_ERROR(exists, "out: already exists", fsig::write_file(out, "two"));
    CHECK(read_text(out) == "one");
    fsig::write_file(out, "two", fsig::Overwrite::yes);
    CHECK(read_text(out) == "two");
    CHECK_ERROR(storage, "secret key",
                fsig::write_file(s.folder / "k.key", "", fsig::Overwrite::yes));
    CHECK_ERROR(storage, "No such file", fsig::write_file(s.folder / "a/b", ""));
    std::filesystem::create_directory(s.folder / "dir");
    CHECK_ERROR(storage, "not a regular file",
                fsig::write_file(s.folder / "dir", "", fsig::Overwrite::yes));
    CHECK(s.folder.names() == "dir k.key k.key.lock k.pub out");
}

TEST_CASE("files are hashed with SHA-256, across blocks", "[files]") {
    const Folder folder;
    write_text(folder / "million", std::string(1000000, 'a'));
    CHECK(fsig::to_hex(fsig::hash_file(folder / "million")) ==
          "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
    CHECK_ERROR(storage, "Is a directory", fsig::hash_file(folder / "."));
}

}  // namespace files_test
