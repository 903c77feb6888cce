#include "fsig/scheme_name.hpp"
#include "schemes/hw/hw_ro.hpp"
#include "schemes/hw/hw_std.hpp"
#include "schemes/name.hpp"
#include "src/fail.hpp"

namespace fsig {

using namespace detail;

namespace {

/// Nothing for hw-ro, and k for hw-std(k).
std::optional<std::uint64_t> chunks_of(std::string_view text) {
    const Name name = Name::parse(text);
    if (name.word == "hw-ro") {
        if (!name.arguments.empty()) fail(Errc::invalid_argument, "hw-ro takes no arguments");
        return std::nullopt;
    }
    if (name.word != "hw-std") {
        fail(Errc::invalid_argument, "there is no scheme '{}': use hw-ro, hw-std or hw-std(k)",
             name.word);
    }
    if (name.arguments.empty()) return default_hw_std_chunks;
    const auto k = name.arguments[0].number();
    if (name.arguments.size() != 1 || !k) {
        fail(Errc::invalid_argument, "hw-std takes one argument, the number k");
    }
    return k;
}

SchemePtr make(std::string_view name, HwSetting setting) {
    const auto k = chunks_of(name);
    return k ? make_hw_std(std::move(setting), *k) : make_hw_ro(std::move(setting));
}

}  // namespace

SchemePtr make_scheme(std::string_view name, const Parameters& parameters) {
    return make(name, {parameters.domain(), parameters});
}

SchemePtr make_scheme(std::string_view name, const Domain& domain) {
    return make(name, {domain, std::nullopt});
}

std::optional<std::string> scheme_weakness(std::string_view name, const Profile& profile,
                                           PeriodCount periods) {
    profile.check();
    const auto k = chunks_of(name);
    return k ? hw_std_weakness(profile, periods, *k) : profile.weakness(periods);
}

}  // namespace fsig
