#include <openssl/core_names.h>
#include <openssl/decoder.h>
#include <openssl/evp.h>

#include <algorithm>

#include "formats/helpers.hpp"
#include "src/arith/integer.hpp"
#include "src/encoding/text.hpp"
#include "src/openssl.hpp"
#include "src/os/file.hpp"
#include "src/secret/scrub.hpp"

namespace fsig {

using namespace detail;

namespace {

std::size_t bits_of(const PublicInteger& n) {
    return bit_length_var(limbs_of(n));
}

PublicInteger modulus_in_pem(ByteView text) {
    const ForgetErrors forget;
    EVP_PKEY* decoded = nullptr;
    const Owned<OSSL_DECODER_CTX, OSSL_DECODER_CTX_free> decoder(OSSL_DECODER_CTX_new_for_pkey(
        &decoded, "PEM", nullptr, "RSA", EVP_PKEY_PUBLIC_KEY, nullptr, nullptr));
    const std::uint8_t* next = text.data();
    std::size_t left = text.size();
    if (decoder) OSSL_DECODER_from_data(decoder.get(), &next, &left);
    const Owned<EVP_PKEY, EVP_PKEY_free> key(decoded);
    BIGNUM* number = nullptr;
    if (!key || EVP_PKEY_get_bn_param(key.get(), OSSL_PKEY_PARAM_RSA_N, &number) != 1 ||
        text_of(text).find("-----BEGIN") != text_of(text).rfind("-----BEGIN")) {
        BN_free(number);
        fail(Errc::malformed, "it has a BEGIN line, but is not one RSA public key in PEM");
    }
    const Owned<BIGNUM, BN_free> n(number);
    Bytes bytes(static_cast<std::size_t>(BN_num_bytes(n.get())));
    BN_bn2bin(n.get(), bytes.data());
    return integer_from_var(bytes);
}

/// Drops "Modulus:", "n:", or any label before "=". Text with many digits is no label.
std::string_view without_label(std::string_view text) {
    const std::string_view label = text.substr(0, text.find('='));
    if (label.size() < text.size() &&
        std::ranges::count_if(label, [](char c) { return c >= '0' && c <= '9'; }) <= 24)
        return text.substr(label.size() + 1);
    const std::string_view word = text.substr(0, text.find(':'));
    const bool is_label =
        std::ranges::count(std::array{"Modulus", "modulus", "N", "n"}, trimmed(word)) != 0;
    return is_label ? text.substr(std::min(word.size() + 1, text.size())) : text;
}

/// The errors quote none of the text, which may be a private key that was given by mistake.
PublicInteger one_number_in(std::string_view text) {
    const bool is_marked = text.starts_with("0x") || text.starts_with("0X");
    const bool is_hex = is_marked || text.find_first_of("abcdefABCDEF:") != std::string::npos;
    text.remove_prefix(is_marked ? 2 : 0);
    std::string digits;
    std::size_t pieces = 0;
    std::size_t long_pieces = 0;  // each of which could be a modulus by itself
    while (!text.empty()) {
        const auto piece = text.substr(0, text.find_first_not_of("0123456789abcdefABCDEF"));
        const bool is_mark = std::string_view(":,_\\").find(text[0]) != std::string::npos;
        const std::size_t size =
            std::max<std::size_t>(piece.size(), is_mark ? 1 : white_space_at(text));
        if (size == 0)
            fail(
                Errc::malformed,
                "it is not one decimal or hexadecimal number; leave out any other text, such as an "
                "exponent, or give the public key in PEM");
        digits += piece;
        pieces += piece.empty() ? 0U : 1U;
        long_pieces += piece.size() >= 256 ? 1U : 0U;
        text.remove_prefix(size);
    }
    if (digits.empty()) fail(Errc::malformed, "it holds no number");
    PublicInteger n(digits, is_hex ? 16 : 10);
    if (long_pieces > 1 || (pieces > 1 && (bits_of(n) + 1) % 128 > 1))
        fail(
            Errc::malformed,
            "it may hold two numbers, such as a modulus and its exponent; if its {} pieces are one "
            "number, of {} bits, write it without gaps",
            pieces, bits_of(n));
    return n;
}

std::string ends_of(const std::string& digits) {
    constexpr std::size_t shown = 10;
    if (digits.size() <= 2 * shown) return digits;
    return formatted("{}...{}", digits.substr(0, shown), digits.substr(digits.size() - shown));
}

}  // namespace

Bytes read_modulus(const Path& path) {
    const ScrubOnExit scrub;
    File file = File::for_reading(path);
    SecretBuffer saved = file.read_to_end(std::size_t{1} << 20);
    return with_context(file.path().native(), [&] {
        saved = decode_text(std::move(saved));
        const std::string_view text = text_of(saved.view());
        if (has_secret_label(text) || text.find("Private-Key:") != std::string::npos)
            fail(Errc::malformed, "this is a private key, so the factors of its modulus are known");
        const PublicInteger n = text.find("-----BEGIN") != std::string::npos
                                    ? modulus_in_pem(saved.view())
                                    : one_number_in(trimmed(without_label(text)));
        const std::size_t bits = bits_of(n);
        if (bits < Profile::min_modulus_bits || bits > Profile::max_modulus_bits)
            fail(Errc::malformed, "the number has {} bits, but a modulus must have {} to {}", bits,
                 Profile::min_modulus_bits, Profile::max_modulus_bits);
        return public_bytes(limbs_of(n), bytes_for(bits));
    });
}

ModulusSummary summarize_modulus(ByteView modulus) {
    const PublicInteger n = integer_from_var(modulus);
    return {static_cast<unsigned>(bits_of(n)), bits_of(n) % 128 == 0, ends_of(n.get_str(10)),
            ends_of(n.get_str(16))};
}

}  // namespace fsig
