#include "standard.hpp"

#include <gmpxx.h>
