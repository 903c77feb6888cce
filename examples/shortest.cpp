#include <fsig/fsig.hpp>

int main() {
    auto key = fsig::SecretKey::generate(fsig::make_scheme("hw-ro", fsig::builtin_parameters()));
    const fsig::RawVerifier verifier(key.scheme(), key.public_key());

    const auto message = fsig::bytes_of("release 1.0");
    const auto signature = key.sign(message);
    key.update();  // nobody can sign for period 0 any more

    return verifier.verify(fsig::Period{0}, message, signature) ? 0 : 1;
}
