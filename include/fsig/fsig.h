/* fsig for C99, and for any language that can call it. docs/library.md is the guide. Each call does
 * what its counterpart in the C++ headers does, and their comments have the details.
 *
 * Errors:  a call returns FSIG_OK or says why not, and fsig_message() then names the cause. No
 *          exception leaves the library.
 * Handles: a call that makes one sets `*out`, to NULL if it fails. Each has a `_free`, which takes
 *          NULL too. No handle refers to another, so they can be freed in any order.
 * Buffers: the caller's. `*size` comes in as the capacity and goes out as the size needed, also
 *          with FSIG_SHORT_BUFFER; so a NULL buffer and a size of 0 ask for that. Text ends with a
 *          NUL, which is counted.
 * NULL:    is refused, except for options, for empty bytes, and where a comment allows it.
 * Threads: may share a handle for calls that take it as const. Other calls need it to themselves.
 *          Don't cancel a thread that is in a call.
 */
#ifndef FSIG_FSIG_H
#define FSIG_FSIG_H

/* NOLINTBEGIN(modernize-*): this is C */
#include <stddef.h>
#include <stdint.h>

#include "fsig/export.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Later versions may add more. */
typedef enum fsig_status {
    FSIG_OK = 0,

    /* As fsig::Errc, in fsig/error.hpp. */
    FSIG_INVALID_ARGUMENT = 1,
    FSIG_MALFORMED = 2,
    FSIG_UNSUPPORTED = 3,
    FSIG_TOO_LARGE = 4,
    FSIG_WEAK = 5,
    FSIG_STORAGE = 6,
    FSIG_EXISTS = 7,
    FSIG_KEY_SPENT = 8,
    FSIG_PERIOD_PASSED = 9,
    FSIG_OUT_OF_RANGE = 10,
    FSIG_TOO_FAR = 11,
    FSIG_KEY_IN_USE = 12,
    FSIG_KEY_MISMATCH = 13,
    FSIG_WRONG_PASSPHRASE = 14,
    FSIG_WRONG_USE = 15,
    FSIG_CLOCK_BEHIND = 16,
    FSIG_ROLLED_BACK = 17,
    FSIG_BAD_REVOCATION = 18,
    FSIG_UNSOUND = 19,
    FSIG_INTERNAL = 20,

    FSIG_OUT_OF_MEMORY = 100,
    FSIG_SHORT_BUFFER = 101,
    FSIG_STOPPED = 102, /* by a callback */

    /* From fsig_verify: as fsig::Verdict, in fsig/verifier.hpp. */
    FSIG_INVALID_SIGNATURE = 200,
    FSIG_OTHER_KEY = 201,
    FSIG_OTHER_NAMESPACE = 202,
    FSIG_AFTER_CUTOFF = 203,
    FSIG_FROM_FUTURE = 204
} fsig_status;

/* A call whose status must be looked at. */
#define FSIG_CALL FSIG_API __attribute__((warn_unused_result)) fsig_status

/* Why this thread's last failed call failed. It lasts until another fails. It is printable ASCII,
 * with \xNN for any other byte that it quotes. */
FSIG_API const char* fsig_message(void);

FSIG_API const char* fsig_version(void);

/* The most threads that one call uses; 0 for one on each core. */
FSIG_CALL fsig_set_threads(unsigned count);

/* Stops this process from dumping core, and its user's other processes from reading its memory.
 * Returns whether the system agreed. */
FSIG_API int fsig_forbid_core_dumps(void);
/* 0 once the system has refused to lock a secret in memory, so that it may be swapped out. */
FSIG_API int fsig_secret_memory_locked(void);

typedef struct fsig_options fsig_options;
typedef struct fsig_parameters fsig_parameters;
typedef struct fsig_proof fsig_proof;
typedef struct fsig_public_key fsig_public_key;
typedef struct fsig_signer fsig_signer;
typedef struct fsig_signature fsig_signature;
typedef struct fsig_revocation fsig_revocation;
typedef struct fsig_verifier fsig_verifier;
typedef struct fsig_sequencer fsig_sequencer;

/* A SHA-256 value: of the data to sign, or a fingerprint. */
typedef struct fsig_digest {
    uint8_t bytes[32];
} fsig_digest;

FSIG_CALL fsig_hash_bytes(const void* data, size_t size, fsig_digest* out);
FSIG_CALL fsig_hash_file(const char* path, fsig_digest* out);

/* ---- Options. Each call says which it uses, and passes over the rest. ---- */

/* A setter replaces the earlier value with a copy of the new one. NULL restores the default. */

enum {
    FSIG_ALLOW_WEAK = 1,  /* accept sizes too small for real use */
    FSIG_OVERWRITE = 2,   /* replace files that exist; a replaced key is wiped */
    FSIG_DOUBLE_CHECK = 4 /* in a setup, search twice and compare */
};

/* Called on the calling thread. `total` is 0 if nobody knows it. Return 0 to go on; anything else
 * ends the call with FSIG_STOPPED. */
typedef int (*fsig_progress)(void* context, const char* stage, uint64_t done, uint64_t total);

FSIG_CALL fsig_options_new(fsig_options** out);
FSIG_API void fsig_options_free(fsig_options* options);

FSIG_CALL fsig_options_set_flags(fsig_options* options, unsigned flags);
/* `context` is not copied: it must outlive the calls that use these options. */
FSIG_CALL fsig_options_set_progress(fsig_options* options, fsig_progress progress, void* context);
/* A folder in which a setup or an audit keeps its finished work. */
FSIG_CALL fsig_options_set_checkpoint(fsig_options* options, const char* folder);
/* The copy is in secret memory, and is wiped with the options. Wipe your own. */
FSIG_CALL fsig_options_set_passphrase(fsig_options* options, const void* passphrase, size_t size);
/* For a new key, a new ratchet file; for one that is opened, where that has moved to. */
FSIG_CALL fsig_options_set_ratchet(fsig_options* options, const char* path);
/* Binds a new key to the clock: period 0 starts at this Unix time. */
FSIG_CALL fsig_options_set_schedule(fsig_options* options, int64_t start, int64_t period_seconds);
/* A key that may revoke the new one from any period. */
FSIG_CALL fsig_options_set_recovery(fsig_options* options, const fsig_public_key* key);
/* What a signature is for. A verifier accepts only its own; the default is "". */
FSIG_CALL fsig_options_set_namespace(fsig_options* options, const char* text);
FSIG_CALL fsig_options_set_comment(fsig_options* options, const char* text);
/* The cutoff: trust only earlier periods. */
FSIG_CALL fsig_options_set_before(fsig_options* options, uint64_t period);
/* One more for a verifier to obey. */
FSIG_CALL fsig_options_add_revocation(fsig_options* options, const fsig_revocation* revocation);

/* ---- The global setup ---- */

/* The smallest built-in parameters that are long enough: they have 2^16, 2^20 or 2^24 periods, less
 * two. They need no setup and have no organiser; fsig/builtin.hpp says what they rest on. */
FSIG_CALL fsig_builtin_parameters(uint64_t periods, fsig_parameters** out);
/* FSIG_INVALID_ARGUMENT unless the parameters are built in. */
FSIG_CALL fsig_builtin_proof(const fsig_parameters* parameters, fsig_proof** out);

/* `profile` is "rsa3072", "rsa2048" or "paper", or NULL for the first. The real count of periods is
 * two short of a power of two. Options: weak, double check, checkpoint, progress.
 * Warning: whoever runs a setup could forge for every key made from it. */
FSIG_CALL fsig_setup(const char* profile, uint64_t periods, const fsig_options* options,
                     fsig_parameters** out);
/* The same, with a proof that makes their audit quick. It makes both handles or neither. */
FSIG_CALL fsig_setup_with_proof(const char* profile, uint64_t periods, const fsig_options* options,
                                fsig_parameters** out, fsig_proof** proof);

/* The full audit: FSIG_UNSOUND unless their state follows from N, g and K. Options: progress.
 * Warning: no audit shows that those were honestly made, or that the factors of N are gone. */
FSIG_CALL fsig_audit(const fsig_parameters* parameters, const fsig_options* options);
/* An audit that is about as quick as a setup. FSIG_UNSOUND if the parameters or the proof are
 * wrong, and FSIG_INVALID_ARGUMENT if the proof is for others. Options: checkpoint, progress. */
FSIG_CALL fsig_audit_with_proof(const fsig_parameters* parameters, const fsig_proof* proof,
                                const fsig_options* options);
/* The full audit, which also makes a proof. It needs no secret. Options: checkpoint, progress. */
FSIG_CALL fsig_prove(const fsig_parameters* parameters, const fsig_options* options,
                     fsig_proof** out);

FSIG_CALL fsig_parameters_read(const char* path, fsig_parameters** out);
/* Options: overwrite. */
FSIG_CALL fsig_parameters_write(const fsig_parameters* parameters, const char* path,
                                const fsig_options* options);
FSIG_CALL fsig_parameters_periods(const fsig_parameters* parameters, uint64_t* out);
FSIG_CALL fsig_parameters_fingerprint(const fsig_parameters* parameters, fsig_digest* out);
/* Sets `*out` to 1 or 0. */
FSIG_CALL fsig_parameters_are_builtin(const fsig_parameters* parameters, int* out);
FSIG_API void fsig_parameters_free(fsig_parameters* parameters);

FSIG_CALL fsig_proof_read(const char* path, fsig_proof** out);
/* Options: overwrite. */
FSIG_CALL fsig_proof_write(const fsig_proof* proof, const char* path, const fsig_options* options);
/* Of the parameters that it claims to be for. */
FSIG_CALL fsig_proof_fingerprint(const fsig_proof* proof, fsig_digest* out);
FSIG_API void fsig_proof_free(fsig_proof* proof);

/* ---- Keys ---- */

/* Writes a new key's two files. `scheme` is a name such as "hw-ro" or "mmm(ed25519)". `parameters`
 * are NULL for a scheme with no HW scheme in it.
 * Options: weak, overwrite, passphrase, ratchet, schedule, recovery, progress. */
FSIG_CALL fsig_keygen(const char* scheme, const fsig_parameters* parameters,
                      const char* secret_file, const char* public_file,
                      const fsig_options* options);

/* What a secret key file says in the clear. It takes no lock, and needs no passphrase. */
FSIG_CALL fsig_inspect_key(const char* secret_file, uint64_t* period, fsig_public_key** out);

FSIG_CALL fsig_public_key_read(const char* path, fsig_public_key** out);
FSIG_CALL fsig_public_key_parse(const char* text, size_t size, fsig_public_key** out);
FSIG_CALL fsig_public_key_text(const fsig_public_key* key, char* buffer, size_t* size);
FSIG_CALL fsig_public_key_scheme(const fsig_public_key* key, char* buffer, size_t* size);
FSIG_CALL fsig_public_key_periods(const fsig_public_key* key, uint64_t* out);
/* For a key that is bound to the clock, the period that holds a Unix time. It is 0 before the
 * start, and after the end is one that the key does not have. */
FSIG_CALL fsig_public_key_period_at(const fsig_public_key* key, int64_t time, uint64_t* out);
FSIG_CALL fsig_public_key_fingerprint(const fsig_public_key* key, fsig_digest* out);
FSIG_API void fsig_public_key_free(fsig_public_key* key);

/* ---- Signing. Every change of the key is on disk before its call returns. ---- */

/* Locks the key until the signer is freed. Options: passphrase, ratchet. */
FSIG_CALL fsig_signer_open(const char* secret_file, const fsig_options* options, fsig_signer** out);
/* The earliest that it can still sign in. */
FSIG_CALL fsig_signer_period(const fsig_signer* signer, uint64_t* out);
/* Wipes the secret from memory. */
FSIG_API void fsig_signer_free(fsig_signer* signer);

/* A key that is bound to the clock first moves to the clock's period, as fsig_update does, and
 * gives FSIG_CLOCK_BEHIND if it is past that. A single-sign key has moved on when this returns.
 * Options: namespace, comment. */
FSIG_CALL fsig_sign(fsig_signer* signer, const fsig_digest* data, const fsig_options* options,
                    fsig_signature** out);
/* To the next period, or to the clock's, which may be the one that it is in. This cannot be undone.
 * FSIG_TOO_FAR says that the clock looks wrong. If it is right, give fsig_advance_to the period
 * from fsig_public_key_period_at, or the key's count of periods if that is less. */
FSIG_CALL fsig_update(fsig_signer* signer);
/* The same, to `period`. The key's count of periods erases its whole secret. Options: progress. */
FSIG_CALL fsig_advance_to(fsig_signer* signer, uint64_t period, const fsig_options* options);
/* With NULL and 0, the key is stored under none. */
FSIG_CALL fsig_change_passphrase(fsig_signer* signer, const void* passphrase, size_t size);

/* ---- Revocations ---- */

/* Says to trust `revoked` only before `cutoff`. The signer is that key, or its recovery key, which
 * may name a `successor`; that is otherwise NULL. A single-sign key spends a period, so keep the
 * result until it is stored. Options: comment. */
FSIG_CALL fsig_revoke(fsig_signer* signer, const fsig_public_key* revoked, uint64_t cutoff,
                      const fsig_public_key* successor, const fsig_options* options,
                      fsig_revocation** out);

FSIG_CALL fsig_revocation_read(const char* path, fsig_revocation** out);
FSIG_CALL fsig_revocation_parse(const char* text, size_t size, fsig_revocation** out);
/* Options: overwrite. */
FSIG_CALL fsig_revocation_write(const fsig_revocation* revocation, const char* path,
                                const fsig_options* options);
FSIG_CALL fsig_revocation_text(const fsig_revocation* revocation, char* buffer, size_t* size);
/* None of these is to be trusted until a verifier has accepted it. First, the revoked key's. */
FSIG_CALL fsig_revocation_fingerprint(const fsig_revocation* revocation, fsig_digest* out);
FSIG_CALL fsig_revocation_cutoff(const fsig_revocation* revocation, uint64_t* out);
/* Its fingerprint, or all zeros if none is named. */
FSIG_CALL fsig_revocation_successor(const fsig_revocation* revocation, fsig_digest* out);
FSIG_API void fsig_revocation_free(fsig_revocation* revocation);

/* ---- Signatures, and verifying ---- */

FSIG_CALL fsig_signature_read(const char* path, fsig_signature** out);
FSIG_CALL fsig_signature_parse(const char* text, size_t size, fsig_signature** out);
/* Options: overwrite. */
FSIG_CALL fsig_signature_write(const fsig_signature* signature, const char* path,
                               const fsig_options* options);
FSIG_CALL fsig_signature_text(const fsig_signature* signature, char* buffer, size_t* size);
/* None of these is to be trusted until it has verified. Texts may be any bytes, NUL among them. */
FSIG_CALL fsig_signature_comment(const fsig_signature* signature, char* buffer, size_t* size);
FSIG_CALL fsig_signature_namespace(const fsig_signature* signature, char* buffer, size_t* size);
FSIG_CALL fsig_signature_period(const fsig_signature* signature, uint64_t* out);
/* Of the key that it names. */
FSIG_CALL fsig_signature_fingerprint(const fsig_signature* signature, fsig_digest* out);
FSIG_API void fsig_signature_free(fsig_signature* signature);

/* It gets faster as it is used. FSIG_BAD_REVOCATION unless each revocation is genuine and is about
 * this key. Options: weak, namespace, before, revocations. */
FSIG_CALL fsig_verifier_new(const fsig_public_key* key, const fsig_options* options,
                            fsig_verifier** out);
FSIG_API void fsig_verifier_free(fsig_verifier* verifier);

/* FSIG_OK only for a signature that is genuine and is to be trusted. A genuine one sets `*period`,
 * unless that is NULL. A stolen key can sign for any later period, so it matters which. */
FSIG_CALL fsig_verify(const fsig_verifier* verifier, const fsig_digest* data,
                      const fsig_signature* signature, uint64_t* period);

/* ---- The sequencer of fsig/sequencer.hpp. Its indices run from 1. ---- */

/* Big-endian. */
typedef struct fsig_integer {
    const uint8_t* bytes;
    size_t size;
} fsig_integer;

/* H: points `*out` at the exponent for `index`, which must last until the next call. Return 0;
 * anything else ends the call with FSIG_STOPPED. */
typedef int (*fsig_exponent)(void* context, uint64_t index, fsig_integer* out);

typedef struct fsig_sequence {
    fsig_integer modulus;   /* N: any odd number */
    uint64_t indices;       /* T: two short of a power of two */
    fsig_exponent exponent; /* H, or NULL for the hash to primes, H_K */
    void* context;          /* for `exponent`; it must outlive the sequencers that use it */
    unsigned prime_bits;    /* for H_K */
    fsig_integer prime_key; /* for H_K: K, of 32 + (prime_bits + 7) / 8 bytes */
} fsig_sequence;

/* The N, T and H_K of a global setup. `*out` points into `parameters`, so keep them while you use
 * it. */
FSIG_CALL fsig_parameters_sequence(const fsig_parameters* parameters, fsig_sequence* out);
/* H(index), big-endian. */
FSIG_CALL fsig_sequence_exponent(const fsig_sequence* sequence, uint64_t index, uint8_t* buffer,
                                 size_t* size);

/* The state that a global setup has already computed, at index 1.
 * Warning: it is public. Shift it by a random exponent as long as N to make one of your own. */
FSIG_CALL fsig_sequencer_from_parameters(const fsig_parameters* parameters, fsig_sequencer** out);
/* What fsig_sequencer_save gave. FSIG_MALFORMED if it is damaged, or is of another sequence. */
FSIG_CALL fsig_sequencer_load(const fsig_sequence* sequence, const uint8_t* saved, size_t size,
                              fsig_sequencer** out);
/* SeqSetup, for `len` values. Options: progress. */
FSIG_CALL fsig_sequencer_setup(const fsig_sequence* sequence, const fsig_integer* values,
                               size_t len, const fsig_options* options, fsig_sequencer** out);
/* SeqProgram: each value has been raised to the exponents before `start`. Options: progress. */
FSIG_CALL fsig_sequencer_program(const fsig_sequence* sequence, const fsig_integer* values,
                                 size_t len, uint64_t start, const fsig_options* options,
                                 fsig_sequencer** out);
/* SeqShift. */
FSIG_CALL fsig_sequencer_shift(const fsig_sequencer* sequencer, const fsig_integer* exponents,
                               size_t count, fsig_sequencer** out);
/* SeqUpdate. */
FSIG_CALL fsig_sequencer_update(fsig_sequencer* sequencer);
/* Options: progress. */
FSIG_CALL fsig_sequencer_jump_to(fsig_sequencer* sequencer, uint64_t index,
                                 const fsig_options* options);
FSIG_CALL fsig_sequencer_index(const fsig_sequencer* sequencer, uint64_t* out);
/* SeqCurrent: each value's root, as long as N, one after another.
 * Warning: they are secret, and only you can wipe this copy. */
FSIG_CALL fsig_sequencer_current(const fsig_sequencer* sequencer, uint8_t* buffer, size_t* size);
/* Each root raised to its exponent, laid out likewise. These are the same at every index. */
FSIG_CALL fsig_sequencer_public_values(const fsig_sequencer* sequencer, uint8_t* buffer,
                                       size_t* size);
/* Its whole state, not encrypted.
 * Warning: every copy keeps this index and the later ones alive, and only you can wipe it. */
FSIG_CALL fsig_sequencer_save(const fsig_sequencer* sequencer, uint8_t* buffer, size_t* size);
/* Wipes its state. */
FSIG_API void fsig_sequencer_free(fsig_sequencer* sequencer);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
