// Makes a key, signs in two periods, and verifies both signatures as if the key had been stolen in
// the second period. Give the program an empty folder to work in.

#include <fsig/fsig.hpp>
#include <iostream>

int main(int argc, char** argv) try {
    if (argc != 2) {
        std::cerr << "usage: sign_and_verify FOLDER\n";
        return 2;
    }
    const std::filesystem::path folder = argv[1];

    // Run a setup. This is needed only once, since any number of keys can share its parameters.
    const auto parameters = fsig::Parameters::generate({.periods = fsig::PeriodCount{1024}});
    // This key is thrown away, so it is not bound to the TPM as it would be by default.
    fsig::generate_key_files(folder / "alice.key", folder / "alice.pub", parameters,
                             {.settings = {.no_ratchet = true}});

    const fsig::Digest data = fsig::hash_bytes(fsig::bytes_of("release 1.0"));
    fsig::Signer signer = fsig::Signer::open(folder / "alice.key");
    const fsig::Signature early = signer.sign(data);  // nobody can sign for period 0 any more

    // Suppose that the key is stolen now, in period 1. Verifiers then trust only earlier periods.
    const fsig::Signature late = signer.sign(data);
    const fsig::Verifier verifier(fsig::read_public_key(folder / "alice.pub"),
                                  {.before = fsig::Period{1}});
    std::cout << std::boolalpha << "period 0 trusted: " << verifier.verify(data, early).good()
              << "\nperiod 1 trusted: " << verifier.verify(data, late).good() << "\n";
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
}
