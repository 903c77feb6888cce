#include <openssl/crypto.h>

namespace {

/// A copy of OpenSSL that is built in would look for its configuration at a path of the machine
/// that built it. On another machine, anyone might be able to write there.
[[gnu::constructor]] void ignore_openssl_configuration() {
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr);
}

}  // namespace
