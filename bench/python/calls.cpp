// The C++ half of calls.py. For each line "NAME COUNT" that it reads, it makes that call COUNT
// times, and prints the nanoseconds that one took.

#include <chrono>
#include <iostream>
#include <map>

#include "fsig/fsig.hpp"

namespace {

using Calls = std::map<std::string, std::function<void()>>;

constexpr std::array<std::uint8_t, 100> message{};

void require(bool good) {
    if (!good) throw std::runtime_error("a signature did not verify");
}

/// One scheme's keys, and its calls.
struct Subject {
    Subject(const std::string& name, const std::optional<fsig::Parameters>& parameters,
            Calls& calls)
        : key(fsig::SecretKey::generate(parameters ? fsig::make_scheme(name, *parameters)
                                                   : fsig::make_scheme(name))),
          signer(
              fsig::generate_signer(parameters, {.scheme = name, .settings = {.manual = true}})) {
        calls[name + ":SecretKey.sign"] = [this] { raw = key.sign(message); };
        calls[name + ":RawVerifier.verify"] = [this] {
            require(raw_verifier.verify(key.period(), message, raw));
        };
        calls[name + ":Signer.sign"] = [this] {
            signature = signer.sign(fsig::hash_bytes(message));
        };
        calls[name + ":Verifier.verify"] = [this] {
            require(verifier.verify(fsig::hash_bytes(message), signature).good());
        };
        calls[name + ":Signer.period"] = [this] { require(signer.period().value == 0); };
    }

    fsig::SecretKey key;
    fsig::Signer signer;
    fsig::RawVerifier raw_verifier{key.scheme(), key.public_key()};
    fsig::Verifier verifier{signer.public_key()};
    fsig::Bytes raw = key.sign(message);
    fsig::Signature signature = signer.sign(fsig::hash_bytes(message));
};

}  // namespace

int main() try {
    Calls calls;
    Subject generic("mmm(ed25519)", std::nullopt, calls);
    Subject hw("hw-ro", fsig::builtin_parameters(), calls);
    std::string name;
    for (int count = 0; std::cin >> name >> count;) {
        const auto& call = calls.at(name);
        const auto began = std::chrono::steady_clock::now();
        for (int i = 0; i < count; ++i) call();
        const std::chrono::duration<double, std::nano> time =
            std::chrono::steady_clock::now() - began;
        std::cout << time.count() / count << '\n' << std::flush;
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
