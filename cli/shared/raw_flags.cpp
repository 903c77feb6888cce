#include "cli/shared/raw_flags.hpp"

namespace cli {

void RawFlags::add_to(FlagSet& flags) {
    flags.value("--scheme", "NAME", scheme, "The scheme; `fsig keygen --help` lists them")
        .required();
    flags.value("--params", "FILE", parameters,
                "The parameter file, if the scheme includes an HW scheme");
    flags.value("--period", "N", period, "The period, counted from 0").required();
    flags
        .value("--message", "HEX", message,
               "The message; any HEX value may be given as @FILE, to read it from a file")
        .required();
    flags.toggle("--allow-weak", allow_weak, "Allow sizes that are too small for real use");
}

fsig::SchemePtr RawFlags::make_scheme() const {
    if (fsig::parameter_use(scheme) == fsig::ParameterUse::never) {
        if (parameters) wrong_usage("{} takes no --params", scheme);
        return fsig::make_scheme(scheme);
    }
    if (!parameters) wrong_usage("the HW schemes need --params FILE");
    fsig::SchemePtr made =
        fsig::make_scheme(scheme, fsig::read_parameters(input_path(*parameters)));
    if (const auto weakness = made->weakness(); weakness && !allow_weak) {
        throw fsig::Error(fsig::Errc::weak, *parameters + ": the scheme is weak: " + *weakness);
    }
    return made;
}

}  // namespace cli
