#include "library.hpp"

#include <random>

#include "tests/support/catch.hpp"
