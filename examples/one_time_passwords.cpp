// One-time passwords, built on the RSA sequencer of fsig/sequencer.hpp. Each run makes the client's
// next password, and checks it as the server would.
//
// Password t is the sequencer's root at index t. The server keeps only a public value U. It accepts
// password t if raising it to e_t, the prime of index t, gives U. So a thief who copies the
// server's data cannot make any password, and a thief who copies the client's state cannot make the
// earlier ones. The check is one modular exponentiation with a short exponent, however many
// passwords the client has skipped.
//
// Usage: one_time_passwords FOLDER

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

/// Makes a new client's sequencer. The sequencer in the parameters is public, so this shifts it by
/// a random secret exponent, which is wiped on return.
fsig::Sequencer enrol(const fsig::Parameters& parameters) {
    fsig::SecretBuffer exponent(parameters.domain().modulus().size());
    if (getrandom(exponent.data(), exponent.size(), 0) != std::ssize(exponent))
        throw std::runtime_error("there is no randomness");
    return fsig::Sequencer::from_parameters(parameters).shifted(std::array{exponent.view()});
}

// `store` and `fetch` turn off the stream's buffering, because the buffer would keep a copy of the
// secret. A real client should also survive a crash during a write, as `fsig::Signer` does.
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

/// Checks a password on the server's side. The server's file holds U, and the index of the last
/// password that it accepted.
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

    // The client moves to the next index and saves its state before it reveals the password.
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
