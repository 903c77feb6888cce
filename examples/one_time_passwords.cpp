// One-time passwords, built on the RSA sequencer. Each run makes the next one and checks it.
//
// Password t is the sequencer's root at index t. The server keeps only a public value U, and
// accepts a password if raising it to e_t gives U. So a copy of the server's data makes no
// password, and however many the client has skipped, the check is one short power. A copy of the
// client's state gives no password that the client has already passed.

#include <gmpxx.h>
#include <sys/random.h>
#include <sys/stat.h>

#include <fsig/fsig.hpp>
#include <fstream>
#include <iostream>

namespace {

using Path = std::filesystem::path;

mpz_class number(fsig::ByteView big_endian) {
    mpz_class value;
    mpz_import(value.get_mpz_t(), big_endian.size(), 1, 1, 0, 0, big_endian.data());
    return value;
}

/// The parameters' own sequencer is public. A secret exponent makes it ours, and is then wiped.
fsig::Sequencer enrol(const fsig::Parameters& parameters) {
    fsig::SecretBuffer exponent(parameters.domain().modulus().size());
    if (getrandom(exponent.data(), exponent.size(), 0) != std::ssize(exponent))
        throw std::runtime_error("there is no randomness");
    return fsig::Sequencer::from_parameters(parameters).shifted(std::array{exponent.view()});
}

// These two use no stream buffer, which would keep a copy of the secret. A real client would also
// survive a crash half-way through a write, as `fsig::Signer` does.
void store(const Path& path, const fsig::SecretBuffer& state) {
    std::filebuf file;
    file.pubsetbuf(nullptr, 0);
    if (file.open(path, std::ios::out | std::ios::binary) == nullptr ||
        file.sputn(reinterpret_cast<const char*>(state.data()), std::ssize(state)) !=
            std::ssize(state))
        throw std::runtime_error("cannot write " + path.string());
}

fsig::SecretBuffer fetch(const Path& path) {
    fsig::SecretBuffer state(std::filesystem::file_size(path));
    std::filebuf file;
    file.pubsetbuf(nullptr, 0);
    if (file.open(path, std::ios::in | std::ios::binary) == nullptr ||
        file.sgetn(reinterpret_cast<char*>(state.data()), std::ssize(state)) != std::ssize(state))
        throw std::runtime_error("cannot read " + path.string());
    return state;
}

/// The server's side. Its file holds U, and the index of the last password that it accepted.
bool accept(const Path& path, const fsig::Domain& domain, std::uint64_t index,
            const mpz_class& password) {
    mpz_class u;
    std::uint64_t last = 0;
    std::ifstream(path) >> u >> last;
    if (u == 0 || index <= last || index > domain.periods().value) return false;
    mpz_class raised;
    mpz_powm(raised.get_mpz_t(), password.get_mpz_t(),
             number(domain.prime_hash().prime(index)).get_mpz_t(),
             number(domain.modulus()).get_mpz_t());
    return raised == u && (std::ofstream(path) << u << ' ' << index << std::flush).good();
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 2) {
        std::cerr << "usage: one_time_passwords FOLDER\n";
        return 2;
    }
    umask(077);
    const Path client = Path(argv[1]) / "client";
    const Path server = Path(argv[1]) / "server";
    const fsig::Parameters parameters = fsig::builtin_parameters();
    const fsig::Domain& domain = parameters.domain();

    if (!exists(client)) {
        const fsig::Sequencer fresh = enrol(parameters);
        std::ofstream(server) << number(fresh.public_values()[0]) << " 0";
        store(client, fresh.save());
    }

    // The client moves on, and saves that, before it lets the password out.
    auto sequencer =
        fsig::Sequencer::load(fsig::Sequencer::definition_of(domain), fetch(client).view());
    const std::uint64_t index = sequencer.index();
    const auto roots = sequencer.current();
    sequencer.update();
    store(client, sequencer.save());
    const mpz_class password = number(roots[0].view());

    std::cout << std::boolalpha << "password " << index
              << " accepted: " << accept(server, domain, index, password)
              << "\nreplayed: " << accept(server, domain, index, password)
              << "\npassed off as the next: " << accept(server, domain, index + 1, password)
              << "\n";
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
}
