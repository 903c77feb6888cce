#pragma once

#include <mutex>

#include "sequencer/parameters/parameters.hpp"

/// Cheap tests for an N or a g under which anyone could forge. The tests catch accidents and
/// careless cheats. Passing them proves nothing, since an attacker can always choose a bad N or g
/// that they just miss.
///
/// Errors: `unsound`.
namespace fsig::detail {

/// Refuses a modulus that is prime or trivial to factor: one that is even, is a perfect power, has
/// a small factor, or has two factors close together.
void check_modulus_var(const PublicInteger& n);

/// Refuses elements whose square is 1 mod N. Any such element other than 1 and -1 reveals N's
/// factors. `what` starts the error message, as in "the parameters hold".
void check_squares_var(const Modulus& modulus, const Numbers& elements, std::string_view what);
/// Applies the same test to the parameters' g, Y and state.
void check_squares_var(const ParametersData& parameters);

/// The first stage of Pollard's p - 1 method, on g. It finds a factor p of N if the order of g mod
/// p has only small prime factors: because g was chosen so, or because p - 1 itself has only small
/// prime factors.
///
/// The test takes as long as about 1,600 short powers in sequence. It is therefore split into
/// steps, so that an audit can run them while its other threads search for primes.
class SmoothOrderTest {
public:
    /// `modulus` must outlive this.
    SmoothOrderTest(const Modulus& modulus, LimbView g);

    /// Takes a step, unless another thread is taking one or the test is over.
    void step_if_free();
    /// Takes all the steps that are left. No other thread may be using the test.
    void finish();

private:
    void step();

    const Modulus& modulus_;
    Numbers power_;
    std::size_t steps_done_ = 0;
    std::mutex mutex_;
};

}  // namespace fsig::detail
