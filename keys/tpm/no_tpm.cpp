// For a build without tpm2-tss, in which no `Tpm` can be made.

#include "keys/tpm/tpm.hpp"
#include "src/fail.hpp"

namespace fsig::detail {
namespace {

[[noreturn]] void refuse_tpm() {
    static_cast<void>(tpm_connection());
    fail(Errc::storage, "this fsig was built without tpm2-tss, so it cannot use the TPM");
}

}  // namespace

class Tpm::Conversation {};

// NOLINTBEGIN(readability-convert-member-functions-to-static)
Tpm::Tpm() {
    refuse_tpm();
}
Tpm::~Tpm() = default;
Digest Tpm::storage_key() const {
    refuse_tpm();
}
Digest Tpm::endorsement_key() {
    refuse_tpm();
}
std::vector<std::uint32_t> Tpm::indices(std::uint32_t /*first*/, std::uint32_t /*count*/) {
    refuse_tpm();
}
std::optional<StoreId> Tpm::store_of(std::uint32_t /*handle*/) {
    refuse_tpm();
}
std::optional<SecretBuffer> Tpm::read(const NvIndex& /*index*/) {
    refuse_tpm();
}
void Tpm::write(const NvIndex& /*index*/, ByteView /*contents*/) {
    refuse_tpm();
}
void Tpm::remove(const NvIndex& /*index*/) {
    refuse_tpm();
}
// NOLINTEND(readability-convert-member-functions-to-static)

}  // namespace fsig::detail
