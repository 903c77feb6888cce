#include <fsig/fsig.hpp>

int main() {
    fsig::Signer signer = fsig::generate_signer(std::nullopt);  // runs a setup of its own

    const fsig::Digest data = fsig::hash_bytes(fsig::bytes_of("release 1.0"));
    const fsig::Signature signature = signer.sign(data);  // and nobody can sign for period 0 again

    return fsig::Verifier(signer.public_key()).verify(data, signature).good() ? 0 : 1;
}
