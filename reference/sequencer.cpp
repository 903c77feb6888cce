#include "reference/sequencer.hpp"

#include <algorithm>
#include <bit>

namespace paper {
namespace {

Index two_to(unsigned i) {
    return Index{1} << i;
}

Elements raise(Elements w, const ZZ& e, const ZZ& N) {
    for (ZZ& each : w) each = NTL::PowerMod(each, e, N);
    return w;
}

/// Each v raised to the product of e_j over the j in [first, T] that are not in R.
Elements raise_unless(Elements v, const State& state, Index first, Index T,
                      const std::function<bool(Index)>& in_R) {
    for (Index j = first; j <= T; ++j) {
        if (!in_R(j)) v = raise(v, state.H(j), state.N);
    }
    return v;
}

State empty_state(const ZZ& N, Index T, const Hash& H, Index index) {
    const auto levels = static_cast<unsigned>(std::popcount(T));
    return {N, levels, H, index, {}, std::vector<std::vector<Tuple>>(levels + 1)};
}

}  // namespace

State SeqSetup(const ZZ& N, Index T, const Hash& H, const RaiseOutside& raise_outside) {
    State state = empty_state(N, T, H, 1);
    for (unsigned i = 2; i <= state.levels; ++i) {
        const Elements w = raise_outside(two_to(i) - 1, two_to(i + 1) - 2);
        const Index middle = (two_to(i) - 1) + two_to(i - 1);
        state.S[i].push_back({raise(w, H(middle), N), two_to(i) - 1, middle, 1});
        state.S[i].push_back({w, middle, two_to(i) - 1, 0});
    }
    const Elements w = raise_outside(1, 2);
    state.S[1].push_back({w, 2, 1, 0});
    state.current = raise(w, H(2), N);
    return state;
}

State SeqSetup(const ZZ& N, Index T, const Hash& H, const Elements& v) {
    const State blank = empty_state(N, T, H, 1);
    return SeqSetup(N, T, H, [&](Index first, Index last) {
        return raise_unless(v, blank, 1, T, [=](Index j) { return first <= j && j <= last; });
    });
}

void SeqUpdate(State& state) {
    auto& S = state.S;
    for (unsigned i = 1; i <= state.levels; ++i) {
        if (S[i].empty()) continue;
        Tuple& tuple = *std::ranges::min_element(S[i], {}, &Tuple::open);
        tuple.w = raise(tuple.w, state.H(tuple.closing + tuple.count), state.N);
        ++tuple.count;
    }
    for (unsigned i = state.levels; i >= 2; --i) {
        const auto done = std::ranges::find(S[i], two_to(i - 1), &Tuple::count);
        if (done == S[i].end()) continue;
        const Tuple tuple = std::move(*done);
        S[i].erase(done);
        S[i - 1].push_back({tuple.w, tuple.open, tuple.open + two_to(i - 2), 0});
        S[i - 1].push_back({tuple.w, tuple.open + two_to(i - 2), tuple.open, 0});
    }
    ++state.index;
    state.current.clear();
    if (const auto next = std::ranges::find(S[1], state.index, &Tuple::open); next != S[1].end()) {
        state.current = next->w;
        S[1].erase(next);
    }
}

Elements SeqCurrent(const State& state) {
    return state.current;
}

State SeqShift(State state, const Elements& z) {
    const auto shift = [&](Elements& w) {
        for (std::size_t j = 0; j < w.size(); ++j) w[j] = NTL::PowerMod(w[j], z[j], state.N);
    };
    for (auto& level : state.S) {
        for (Tuple& tuple : level) shift(tuple.w);
    }
    shift(state.current);
    return state;
}

State SeqProgram(const ZZ& N, Index T, const Hash& H, const Elements& v, Index start, Case3 case3) {
    State state = empty_state(N, T, H, start);
    for (unsigned i = 1; i <= state.levels; ++i) {
        const Index half = two_to(i - 1);
        const auto place = [&](Index open, Index closing, Index count, Index excess) {
            const auto in_R = [=](Index j) {
                return (open <= j && j <= open + half - 1 + excess) ||
                       (closing + count <= j && j <= closing + half - 1 + excess);
            };
            state.S[i].push_back({raise_unless(v, state, start, T, in_R), open, closing, count});
        };
        if (T <= start + two_to(i) - 2) continue;
        const Index k = start / two_to(i);
        const Index r = start % two_to(i);
        const Index base = (k + 1) * two_to(i) - 1;
        if (r < half) {
            place(base, base + half, r, 0);
            place(base + half, base, 0, 0);
        } else {
            place(base + half, base, r - half, case3 == Case3::as_printed ? 1 : 0);
        }
    }
    if (start <= T)
        state.current = raise_unless(v, state, start + 1, T, [](Index) { return false; });
    return state;
}

}  // namespace paper
