#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "keys/tpm/tpm.hpp"
#include "src/fail.hpp"

namespace fsig::detail {

std::string tpm_connection() {
    constexpr std::string_view device_prefix = "device:";
    const char* const setting = secure_getenv("FSIG_TPM");
    std::string connection =
        setting != nullptr && *setting != '\0' ? setting : "device:/dev/tpmrm0";
    if (connection == "none") fail(Errc::storage, "there is no TPM, since FSIG_TPM is 'none'");
    if (!connection.starts_with(device_prefix)) return connection;

    const std::string device = connection.substr(device_prefix.size());
    if (faccessat(AT_FDCWD, device.c_str(), R_OK | W_OK, AT_EACCESS) == 0) return connection;
    if (errno == ENOENT) fail(Errc::storage, "this machine has no TPM at {}", device);
    fail(Errc::storage,
         "this user has no permission to use the TPM at {}; join the group tss, and log in again",
         device);
}

}  // namespace fsig::detail
