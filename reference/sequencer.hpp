#pragma once

#include <NTL/ZZ.h>

#include <cstdint>
#include <functional>
#include <vector>

/// Hohenberger and Waters' paper, line by line, in NTL: the tests' oracle and the benchmark's
/// baseline. It shares no code with fsig, keeps no secrets and wipes nothing. This file is the
/// paper's section 5, the RSA sequencer.
namespace paper {

using NTL::ZZ;
using Index = std::uint64_t;
using Elements = std::vector<ZZ>;
using Hash = std::function<ZZ(Index)>;

struct Tuple {
    Elements w;
    Index open;
    Index closing;
    Index count;
};

struct State {
    ZZ N;
    unsigned levels = 0;
    Hash H;
    Index index = 1;
    Elements current;
    std::vector<std::vector<Tuple>> S;  ///< S[1] to S[levels]
};

/// Gives each v raised to the product of e_j over [1, T] without [first, last].
using RaiseOutside = std::function<Elements(Index first, Index last)>;

State SeqSetup(const ZZ& N, Index T, const Hash& H, const Elements& v);
/// SeqSetup for a caller that can compute the powers faster, such as one that knows the factors of
/// N.
State SeqSetup(const ZZ& N, Index T, const Hash& H, const RaiseOutside& raise_outside);

void SeqUpdate(State& state);
Elements SeqCurrent(const State& state);
State SeqShift(State state, const Elements& z);

/// In case 3 of SeqProgram, the paper prints both ranges of R one index too long. `as_printed`
/// reproduces that mistake.
enum class Case3 { corrected, as_printed };

State SeqProgram(const ZZ& N, Index T, const Hash& H, const Elements& v, Index start,
                 Case3 case3 = Case3::corrected);

}  // namespace paper
