#include "src/fail.hpp"

namespace fsig {

void rethrow_with_context(std::string_view subject, const Error& error) {
    detail::fail(error.code(), "{}: {}", subject, error.what());
}

}  // namespace fsig
