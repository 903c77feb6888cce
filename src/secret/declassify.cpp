#include "src/secret/declassify.hpp"

void fsig_declassify(const void* /*bytes*/, std::size_t /*size*/) noexcept {}
