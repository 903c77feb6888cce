#include "bindings/python/core/parts.hpp"
#include "formats/helpers.hpp"

namespace fsig::python {
namespace {

using AnyProfile = Hinted<"str | fsig._core.Profile">;

Profile profile_of(const AnyProfile& profile) {
    if (std::string name; nb::try_cast(profile, name)) return Profile::named(name);
    if (!nb::isinstance<Profile>(profile)) wrong_type("profile", "a name or a Profile", profile);
    return nb::cast<Profile>(profile);
}

std::pair<Parameters, SetupProof> run_setup(const Integer& periods, const AnyProfile& profile,
                                            const std::optional<Integer>& modulus, bool allow_weak,
                                            const std::optional<Path>& checkpoint,
                                            bool double_check, const Callback& callback) {
    SetupOptions options{.profile = profile_of(profile),
                         .periods = PeriodCount{count_of(periods, "periods")},
                         .allow_weak = allow_weak,
                         .checkpoint = checkpoint,
                         .double_check = double_check};
    if (modulus) {
        options.modulus = public_bytes_of(*modulus, "modulus");
        options.profile.modulus_bits = summarize_modulus(*options.modulus).bits;
    }
    auto [parameters, proof] = without_gil(callback, [&] { return generate_with_proof(options); });
    return {std::move(parameters), std::move(proof)};
}

void run_audit(const Parameters& parameters, const std::optional<SetupProof>& proof,
               const std::optional<Path>& checkpoint, const Callback& callback) {
    without_gil(callback, [&] {
        if (const auto known = proof ? proof : builtin_proof(parameters)) {
            audit_with_proof(parameters, *known, {checkpoint});
        } else if (checkpoint) {
            static_cast<void>(prove(parameters, checkpoint));
        } else {
            audit(parameters);
        }
    });
}

void bind_profile(nb::module_& module) {
    record_class<Profile>(module, "Profile", "The sizes of the numbers in a setup.")
        .def(
            "__init__",
            [](Profile* self, const Integer& modulus, const Integer& prime,
               const Integer& challenge) {
                const Profile profile{small_count_of(modulus, "modulus_bits"),
                                      small_count_of(prime, "prime_bits"),
                                      small_count_of(challenge, "challenge_bits")};
                profile.check();
                new (self) Profile(profile);
            },
            nb::kw_only(), "modulus_bits"_a, "prime_bits"_a, "challenge_bits"_a)
        .def_prop_ro("name", &Profile::name, "The name of these sizes, or 'custom'.")
        .def(
            "__eq__",
            [](const Profile& self, nb::handle other) {
                return nb::isinstance<Profile>(other) && self == nb::cast<Profile>(other);
            },
            "other"_a.none())
        .def("__hash__", [](const Profile& self) { return self.modulus_bits; })
        .def_ro("modulus_bits", &Profile::modulus_bits, "The size of the RSA modulus.")
        .def_ro("prime_bits", &Profile::prime_bits, "The size of each period's prime.")
        .def_ro("challenge_bits", &Profile::challenge_bits,
                "The size of the hash in an hw-ro signature.");
}

}  // namespace

void bind_parameters(nb::module_& module) {
    bind_profile(module);
    file_class<SetupProof, parse_setup_proof, read_setup_proof>(
        module, "SetupProof", {"fingerprint"},
        "A proof that lets `audit` check parameters quickly.")
        .def_ro("fingerprint", &SetupProof::fingerprint,
                "The fingerprint of the parameters that it claims to be for.");

    file_class<Parameters, parse_parameters, read_parameters>(
        module, "Parameters", {"fingerprint", "periods"},
        R"(The public result of a setup, from which any number of people can make Hohenberger-Waters keys.

Whoever has the factors of its modulus can forge signatures for all those keys, in every period.)")
        .def_prop_ro("fingerprint", &Parameters::fingerprint,
                     "Their hash, which their publisher announces and `keygen` takes.")
        .def_prop_ro(
            "periods", [](const Parameters& self) { return self.domain().periods(); },
            "The number of periods that each key has.")
        .def_prop_ro("profile", [](const Parameters& self) { return self.domain().profile(); })
        .def_prop_ro("modulus",
                     [](const Parameters& self) { return integer_of(self.domain().modulus()); })
        .def_prop_ro("generator",
                     [](const Parameters& self) { return integer_of(self.generator()); })
        .def_prop_ro("is_builtin", [](const Parameters& self) { return is_builtin(self); });

    const std::uint64_t default_periods = SetupOptions{}.periods.value;
    module.def(
        "builtin_parameters",
        [](const Integer& periods) {
            return builtin_parameters(PeriodCount{count_of(periods, "periods")});
        },
        "periods"_a = default_periods,
        R"(Returns the smallest built-in parameters with about this many periods: 2**16, 2**20 or 2**24.

They need no setup. Their modulus is the RSA-2048 challenge number, so they give about 112 bits of
security, provided that nobody has its factors.)");

    module.def("setup", &run_setup, nb::kw_only(), "periods"_a = default_periods,
               "profile"_a = "rsa3072", "modulus"_a = nb::none(), "allow_weak"_a = false,
               "checkpoint"_a = nb::none(), "double_check"_a = false, "progress"_a = nb::none(),
               R"(Runs a setup on all threads, and returns the parameters and their proof.

The real number of periods is two less than a power of two. `profile` is 'rsa3072', 'rsa2048',
'paper', 'theorem' or a Profile. `modulus` is an RSA modulus whose factors nobody has, to use in place of a new
one; that is far slower. `checkpoint` is a folder from which an interrupted setup resumes.
`double_check` does the work twice, and compares the results.)");

    module.def("audit", &run_audit, "parameters"_a, "proof"_a = nb::none(), nb::kw_only(),
               "checkpoint"_a = nb::none(), "progress"_a = nb::none(),
               R"(Raises Unsound unless the parameters were computed correctly.

With a proof, this takes about as long as a setup, and without one it takes far longer. Built-in
parameters carry their own proof. `checkpoint` is a folder of your own from which an interrupted
audit resumes. No audit can show that the factors of the modulus were destroyed.)");

    module.def(
        "prove",
        [](const Parameters& parameters, const std::optional<Path>& checkpoint,
           const Callback& callback) {
            return without_gil(callback, [&] { return prove(parameters, checkpoint); });
        },
        "parameters"_a, nb::kw_only(), "checkpoint"_a = nb::none(), "progress"_a = nb::none(),
        "Audits parameters that have no proof, and returns a proof for them.");
}

}  // namespace fsig::python
