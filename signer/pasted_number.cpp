#include "fsig/setup.hpp"
#include "signer/armor.hpp"
#include "src/arith/integer.hpp"
#include "src/in_file.hpp"

namespace fsig {

using namespace detail;

namespace {

Bytes parse_pasted(std::string text) {
    for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    const auto take = [&](std::string_view prefix) {
        const bool found = text.starts_with(prefix);
        if (found) text.erase(0, prefix.size());
        return found;
    };
    if (take("-----begin")) {
        fail(Errc::malformed,
             "this is a key or another armoured file, not a number; `openssl rsa -pubin -noout "
             "-modulus` prints a public key's");
    }
    const bool labelled = take("modulus=") || take("modulus:") || take("n=") || take("n:");
    const bool marked = take("0x");
    const bool hex = marked || text.find_first_of("abcdef:") != std::string::npos;
    std::erase_if(text, [](char c) { return c == ':' || c == ',' || c == '_' || c == '\\'; });
    if (text.empty())
        fail(Errc::malformed, "{}",
             labelled ? "no number follows the label" : "it holds no number");
    if (const auto at = text.find_first_not_of("0123456789abcdef"); at != std::string::npos)
        fail(Errc::malformed, "not a decimal or hexadecimal number: it holds '{}'",
             text.substr(at, 12));
    const PublicInteger n(text, hex ? 16 : 10);
    const std::size_t bits = bit_length_var(limbs_of(n));
    if (bits < Profile::min_modulus_bits || bits > Profile::max_modulus_bits) {
        fail(Errc::malformed, "the number has {} bits, and a modulus has {} to {}", bits,
             Profile::min_modulus_bits, Profile::max_modulus_bits);
    }
    return public_bytes(limbs_of(n), bytes_for(bits));
}

}  // namespace

Bytes read_modulus(const Path& path) {
    File file = File::for_reading(path);
    SecretBuffer text = file.read_to_end(std::size_t{1} << 20);
    squeeze(text);
    return in_file(file.path(), [&] { return parse_pasted(std::string(text_of(text.view()))); });
}

}  // namespace fsig
