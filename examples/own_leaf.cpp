// Shows how to register your own leaf, and builds a forward-secure key from it with the composition
// mmm.

#include <iostream>

#include "ed448.hpp"

using fsig::Bytes;
using fsig::ByteView;
using fsig::Period;

int main() try {
    fsig::register_scheme(std::make_shared<ed448::Ed448>());
    auto key = fsig::SecretKey::generate(fsig::make_scheme("mmm(ed448)"));
    key.advance_to(Period{100});

    const ByteView message = fsig::bytes_of("release 1.0");
    const Bytes signature = key.sign(message);
    const fsig::RawVerifier verifier(key.scheme(), key.public_key());
    std::cout << std::boolalpha << key.scheme()->name() << ", " << signature.size() << " bytes"
              << "\ngood in period 100: " << verifier.verify(Period{100}, message, signature)
              << "\ngood in period 99: " << verifier.verify(Period{99}, message, signature) << "\n";
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
}
