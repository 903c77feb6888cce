/* Verifies a file's signature under a public key, and prints the period in which it was signed. */

#include <fsig/fsig.h>
#include <inttypes.h>
#include <stdio.h>

int main(int argc, char** argv) {
    if (argc != 4) return puts("usage: verify NAME.pub FILE FILE.fsig"), 2;
    fsig_public_key* key = NULL;
    fsig_verifier* verifier = NULL;
    fsig_signature* signature = NULL;
    fsig_digest data;
    uint64_t period = 0;

    const int failed = fsig_public_key_read(argv[1], &key) ||
                       fsig_verifier_new(key, NULL, &verifier) || fsig_hash_file(argv[2], &data) ||
                       fsig_signature_read(argv[3], &signature) ||
                       fsig_verify(verifier, &data, signature, &period);
    if (failed) puts(fsig_message());
    if (!failed) printf("good signature, period %" PRIu64 "\n", period);

    fsig_signature_free(signature);
    fsig_verifier_free(verifier);
    fsig_public_key_free(key);
    return failed;
}
