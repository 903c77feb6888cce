#pragma once

#include "cli/shared/command.hpp"

namespace cli {

/// The flags that `fsig raw verify` and `fsig raw vector` share.
struct RawFlags {
    FlagSet& flags;
    Text scheme =
        flags.text("--scheme", "NAME", "The scheme; `fsig keygen --help` lists them", required);
    OptionalText parameters =
        flags.value("--params", "FILE", "The parameter file, if the scheme includes an HW scheme");
    Text period = flags.text("--period", "N", "The period, counted from 0", required);
    Text message = flags.text(
        "--message", "HEX",
        "The message; any HEX value may be given as @FILE, to read it from a file", required);
    Toggle allow_weak = flags.toggle("--allow-weak", "Allow sizes that are too small for real use");

    [[nodiscard]] fsig::SchemePtr make_scheme() const {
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
};

}  // namespace cli
