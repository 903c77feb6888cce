#include "commands.hpp"
#include "progress_bar.hpp"

namespace cli {

Exit Audit::run() const try {
    const fsig::Parameters parameters = fsig::read_parameters(input_path(file));
    if (modulus) {
        if (fsig::read_modulus(input_path(*modulus)) != parameters.domain().modulus())
            throw fsig::Error(fsig::Errc::unsound, file + ": its N is not the one in " + *modulus);
        if (parameters.origin() != fsig::Origin::given_modulus)
            throw fsig::Error(fsig::Errc::unsound, file + ": it was made with a trapdoor");
    }
    about(file, [&] { fsig::audit(parameters, ProgressBar().callback()); });
    const fsig::Domain& domain = parameters.domain();
    say("{}: sound: the state for all {} periods follows from N, g and K", file,
        domain.periods().value);
    say("{}: fingerprint {}", file, fsig::to_hex(parameters.fingerprint()));
    if (modulus) say("{}: N is the one in {}, and K and g follow from it", file, *modulus);
    say("No audit can show that the factors of N are gone. Whoever has them can forge for every "
        "key.");
    if (const auto weakness = domain.profile().weakness(domain.periods()))
        complain("warning: {} is weak: {}", file, *weakness);
    return Exit::done;
} catch (const fsig::Error& error) {
    if (error.code() != fsig::Errc::unsound) throw;
    complain("UNSOUND: {}", error.what());
    return Exit::not_verified;
}

}  // namespace cli
