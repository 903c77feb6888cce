#include "tests/support/hooks.hpp"

#include <sodium.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <ctime>

using namespace test::hooks;
using Kind = DiskCall::Kind;

namespace {

bool fails(const DiskCall& call) {
    // The hook's own calls go straight through.
    static thread_local bool inside = false;
    if (!disk || std::exchange(inside, true)) return false;
    const int error = disk(call);
    inside = false;
    errno = error;
    return error != 0;
}

int after_a_look(int result) {
    const int error = errno;
    if (look_or_sleep) look_or_sleep(false);
    errno = error;
    return result;
}

}  // namespace

std::filesystem::path DiskCall::path() const {
    return std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor));
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
extern "C" {
decltype(pwrite64) __real_pwrite64;
decltype(fsync) __real_fsync;
decltype(rename) __real_rename;
decltype(renameat2) __real_renameat2;
decltype(unlink) __real_unlink;
decltype(fstat64) __real_fstat64;
decltype(lstat64) __real_lstat64;
decltype(nanosleep) __real_nanosleep;
decltype(crypto_generichash_update) __real_crypto_generichash_update;
decltype(crypto_generichash_final) __real_crypto_generichash_final;
decltype(randombytes_buf) __real_randombytes_buf;
decltype(crypto_sign_seed_keypair) __real_crypto_sign_seed_keypair;

int __wrap_crypto_sign_seed_keypair(unsigned char* public_key, unsigned char* secret,
                                    const unsigned char* seed) {
    if (ed25519_keygen) ed25519_keygen();
    return __real_crypto_sign_seed_keypair(public_key, secret, seed);
}

ssize_t __wrap_pwrite64(int descriptor, const void* data, std::size_t size, off64_t offset) {
    return fails({Kind::write,
                  descriptor,
                  static_cast<std::uint64_t>(offset),
                  {static_cast<const std::uint8_t*>(data), size}})
               ? -1
               : __real_pwrite64(descriptor, data, size, offset);
}

int __wrap_fsync(int descriptor) {
    return fails({Kind::sync, descriptor}) ? -1 : disk ? 0 : __real_fsync(descriptor);
}

int __wrap_rename(const char* from, const char* to) {
    return fails({Kind::rename}) ? -1 : __real_rename(from, to);
}

int __wrap_renameat2(int from_folder, const char* from, int to_folder, const char* to,
                     unsigned flags) {
    return fails({Kind::rename}) ? -1 : __real_renameat2(from_folder, from, to_folder, to, flags);
}

int __wrap_unlink(const char* path) {
    return fails({Kind::unlink}) ? -1 : __real_unlink(path);
}

int __wrap_lstat64(const char* path, struct stat64* status) {
    return after_a_look(__real_lstat64(path, status));
}

int __wrap_fstat64(int descriptor, struct stat64* status) {
    return after_a_look(__real_fstat64(descriptor, status));
}

int __wrap_nanosleep(const timespec* time, timespec* left) {
    if (!look_or_sleep) return __real_nanosleep(time, left);
    look_or_sleep(true);
    return 0;
}

int __wrap_crypto_generichash_update(crypto_generichash_state* state, const unsigned char* in,
                                     unsigned long long size) {
    if (hash_input) hash_input({in, size});
    return __real_crypto_generichash_update(state, in, size);
}

int __wrap_crypto_generichash_final(crypto_generichash_state* state, unsigned char* out,
                                    std::size_t size) {
    const int result = __real_crypto_generichash_final(state, out, size);
    if (hash_output) hash_output({out, size});
    return result;
}

void __wrap_randombytes_buf(void* out, std::size_t size) {
    __real_randombytes_buf(out, size);
    if (randomness) randomness({static_cast<const std::uint8_t*>(out), size});
}
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
