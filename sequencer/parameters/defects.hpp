#pragma once

#include <mutex>

#include "sequencer/parameters/parameters.hpp"

/// Cheap tests for an N or a g under which anyone could forge. They catch accidents and careless
/// cheats. Passing them shows nothing: a bad N or g can always be chosen just beyond their reach.
///
/// Errors: `unsound`.
namespace fsig::detail {

/// Refuses a modulus that anyone could factor at sight, or that is prime.
void check_modulus_var(const PublicInteger& n);

/// Refuses elements whose square is 1. Any but 1 and -1 gives N's factors away.
void check_squares_var(const Modulus& modulus, const Numbers& elements, std::string_view what);
/// The same for g, Y and the state.
void check_squares_var(const ParametersData& parameters);

/// The first stage of Pollard's p - 1 method, on g. It finds a factor p of N if the order of g mod
/// p has only small prime factors: because g was chosen so, or because p - 1 has no others.
///
/// It takes as long as some 1,600 short powers, one after another. So it goes in steps, which an
/// audit takes while its other threads search.
class SmoothOrderTest {
public:
    /// `modulus` must outlive this.
    SmoothOrderTest(const Modulus& modulus, LimbView g);

    /// Takes a step, unless another thread is taking one or the test is over.
    void step_if_free();
    /// Takes all the steps that are left. No other thread may be using the test.
    void finish(const Progress& progress);

private:
    void step();

    const Modulus& modulus_;
    Numbers power_;
    std::size_t steps_done_ = 0;
    std::mutex mutex_;
};

}  // namespace fsig::detail
