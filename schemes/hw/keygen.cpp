#include "schemes/hw/keygen.hpp"

#include "schemes/base/residues.hpp"
#include "sequencer/algorithms.hpp"
#include "sequencer/parameters/defects.hpp"
#include "sequencer/primes/prime_search.hpp"
#include "src/access.hpp"
#include "src/secret/declassify.hpp"

namespace fsig::detail {

HwKeyPair hw_keygen(const Parameters& parameters, std::string_view scheme_name, std::size_t len,
                    ByteView seed, const Progress& progress) {
    const ParametersData& pp = inside(parameters);
    const DomainData& domain = inside(pp.domain);
    const Modulus& modulus = domain.modulus();
    check_squares_var(pp);

    // Choose each u_j in [1, N]. With the parameters, u yields every period's root, so it must not
    // outlive this function.
    Numbers u = modulus.residues(len, Secrecy::secret);
    derive_residues(u.spans(), modulus.value(), "fsig hw keygen v1",
                    {seed, bytes_of(scheme_name), domain.encoding});
    for (const LimbSpan each : u.spans()) increment(each);

    // The secret key is state_1 = SeqShift(state_pp, u).
    SequencerState state = seq_shift(pp.state, u.views(), modulus.bits(), progress);

    // The public key is U_j = Y^(u_j). That equals the first root raised to e_1, a shorter power.
    const PublicInteger e_1 = inside(domain.hash).prime_var(1);
    Numbers elements = raise_current(state, limbs_of(e_1), Secrecy::open);
    declassify(elements.raw_bytes());
    check_squares_var(modulus, elements, "the new public key holds");

    Writer public_key;
    domain.write_residues(public_key, elements);
    return {public_key.take(), std::move(state)};
}

}  // namespace fsig::detail
