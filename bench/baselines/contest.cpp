#include "bench/baselines/contest.hpp"

#include <dlfcn.h>

#include <stdexcept>

namespace bench {

void require(bool succeeded) {
    if (!succeeded) throw std::runtime_error("an operation that was being timed failed");
}

void* peer_function(const std::string& library, const char* name) {
    void* const loaded = dlopen(std::filesystem::absolute(library).c_str(), RTLD_NOW);
    void* const function = loaded != nullptr ? dlsym(loaded, name) : nullptr;
    if (function == nullptr) throw std::runtime_error(dlerror());  // NOLINT(concurrency-mt-unsafe)
    return function;
}

SharedKey key_in_period(const std::string& scheme, std::uint64_t period) {
    const auto parameters = [] {
        static const auto made =
            fsig::Parameters::generate({.periods = fsig::PeriodCount{32}, .remember = false});
        return made;
    };
    auto key = fsig::SecretKey::generate(fsig::parameter_use(scheme) == fsig::ParameterUse::never
                                             ? fsig::make_scheme(scheme)
                                             : fsig::make_scheme(scheme, parameters()));
    key.advance_to(fsig::Period{period});
    return std::make_shared<fsig::SecretKey>(std::move(key));
}

Entrant keygen_of(const std::string& scheme, unsigned threads) {
    return {[made = fsig::make_scheme(scheme), threads] {
        fsig::set_threads(threads);
        require(!fsig::SecretKey::generate(made).spent());
        fsig::set_threads(1);
    }};
}

Entrant signing_with(const SharedKey& key) {
    return {[key] { require(!key->sign(message).empty()); }};
}

Entrant verifying_for(const SharedKey& key, Memory memory) {
    const fsig::Period period = key->period();
    const fsig::Bytes signature = key->sign(message);
    const fsig::RawVerifier kept(key->scheme(), key->public_key());
    require(kept.verify(period, message, signature));
    return {[=] {
        require(
            (memory == Memory::kept ? kept : fsig::RawVerifier(key->scheme(), key->public_key()))
                .verify(period, message, signature));
    }};
}

Entrant verifying_for_many(const std::string& scheme, std::uint64_t period, double checks) {
    std::vector<Entrant> each;
    while (each.size() < 16)
        each.push_back(verifying_for(key_in_period(scheme, period), Memory::none));
    return {[each] {
                for (const Entrant& entrant : each) entrant.run();
            },
            static_cast<double>(each.size()) / checks};
}

}  // namespace bench
