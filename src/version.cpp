#include "fsig/runtime.hpp"

std::string_view fsig::version() noexcept {
    return FSIG_VERSION;
}
