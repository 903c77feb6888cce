/* Makes alice.key and alice.pub, and signs a file in period 0, which moves the key to period 1. */

#include <fsig/fsig.h>
#include <stdio.h>

int main(int argc, char** argv) {
    if (argc != 3) return puts("usage: sign FILE FILE.fsig"), 2;
    if (!fsig_forbid_core_dumps()) puts("warning: a crash could leave the key in a core dump");
    fsig_signer* signer = NULL;
    fsig_signature* signature = NULL;
    fsig_digest data;

    const int failed = fsig_hash_file(argv[1], &data) ||
                       /* Make a key, with a setup of its own. Each signer does this only once. */
                       fsig_keygen("hw-ro", NULL, "alice.key", "alice.pub", NULL) ||
                       /* Sign. Repeat these steps for each file. */
                       fsig_signer_open("alice.key", NULL, &signer) ||
                       fsig_sign(signer, &data, NULL, &signature) ||
                       fsig_signature_write(signature, argv[2], NULL);
    if (failed) puts(fsig_message());

    fsig_signature_free(signature);
    fsig_signer_free(signer);
    return failed;
}
