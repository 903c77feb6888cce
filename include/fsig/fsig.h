/* fsig's interface for C99, and for any language that can call C. docs/library.md is the guide.
 * Each call does the same as its counterpart in the C++ headers, whose comments have the details.
 *
 * A key's life is divided into numbered periods. Moving the key to a later period erases its
 * ability to sign for earlier ones, so a thief who steals the key cannot forge signatures for those
 * periods.
 *
 * Errors:  a call returns FSIG_OK, or a status that says why it failed. After a failure,
 *          fsig_message() describes the cause. No C++ exception leaves the library.
 * Handles: a call that makes a handle stores it in `*out`, or stores NULL there if it fails. Each
 *          type of handle has a `_free` function, which also accepts NULL. No handle refers to
 *          another, so handles can be freed in any order.
 * Buffers: the caller owns every output buffer. Set `*size` to the buffer's capacity, and the call
 *          sets it to the size needed, even when it returns FSIG_SHORT_BUFFER. So to ask for the
 *          size, pass a NULL buffer and a size of 0. Text ends with a NUL, which the size includes.
 * Arrays:  an array is a pointer and a count. A call only reads the handles in an array that it is
 *          given, as if they were const. A call that fills an array makes every handle or none.
 * NULL:    a NULL pointer is refused, except for options, for a byte string or an array of
 *          length 0, and where a comment allows it.
 * Threads: several threads may share a handle in calls that take it as const. Other calls need
 *          exclusive access to the handle. Don't cancel a thread while it is in a call. */
#ifndef FSIG_FSIG_H
#define FSIG_FSIG_H

/* NOLINTBEGIN(modernize-*): this is C */
#include <stddef.h>
#include <stdint.h>

#include "fsig/export.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The result of a call. Later releases may add more statuses. */
typedef enum fsig_status {
    FSIG_OK = 0,

    /* These mean the same as the codes of fsig::Errc, in fsig/error.hpp. */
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
    FSIG_UNAUDITED = 21,
    FSIG_BAD_KEYRING = 22,

    FSIG_OUT_OF_MEMORY = 100,
    FSIG_SHORT_BUFFER = 101, /* the output buffer is too small */
    FSIG_STOPPED = 102,      /* a callback stopped the call */

    /* fsig_verify returns these. They mean the same as fsig::Verdict, in fsig/verifier.hpp. */
    FSIG_INVALID_SIGNATURE = 200,
    FSIG_OTHER_KEY = 201,
    FSIG_OTHER_NAMESPACE = 202,
    FSIG_AFTER_CUTOFF = 203,
    FSIG_FROM_FUTURE = 204,
    FSIG_NOT_ALLOWED = 205,
    FSIG_STALE_KEYRING = 206,

    /* The calls that verify a log return these, and also FSIG_OTHER_KEY, FSIG_AFTER_CUTOFF and
     * FSIG_FROM_FUTURE. They mean the same as fsig::LogStatus, in fsig/log.hpp. */
    FSIG_LOG_TAMPERED = 300,
    FSIG_LOG_CUT_SHORT = 301,
    FSIG_LOG_STALE = 302,
    FSIG_LOG_UNSEALED_TAIL = 303,
    FSIG_LOG_BEGINNING_MISSING = 304,
    FSIG_LOG_FILE_NOT_GIVEN = 305,
    FSIG_LOG_STRAY_FILE = 306,
    FSIG_LOG_LINES_LOST = 307,

    /* fsig_verify_list returns these. They mean the same as fsig::FileVerdict. */
    FSIG_FILE_CHANGED = 400,
    FSIG_FILE_NOT_LISTED = 401
} fsig_status;

/* Declares a function that returns a status. The compiler warns if the caller ignores the
 * status. */
#define FSIG_CALL FSIG_API __attribute__((warn_unused_result)) fsig_status

/* Returns the reason why this thread's most recent failed call failed. The string stays valid until
 * another call fails on this thread. It is printable ASCII, with \xNN in place of any other byte
 * that it quotes. */
FSIG_API const char* fsig_message(void);

/* Returns the library's version number. */
FSIG_API const char* fsig_version(void);

/* Sets the most threads that one call will use. A count of 0 means one thread for each core. */
FSIG_CALL fsig_set_threads(unsigned count);

/* Stops this process from dumping core, and stops other processes of the same user from reading its
 * memory. Returns nonzero if the system accepted the request. */
FSIG_API int fsig_forbid_core_dumps(void);
/* Returns 0 once the system has refused to lock a secret in memory, which means that the secret may
 * be written to swap. Until then, it returns nonzero. */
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
typedef struct fsig_hasher fsig_hasher;
typedef struct fsig_keyring fsig_keyring;
typedef struct fsig_log_writer fsig_log_writer;
typedef struct fsig_log_client fsig_log_client;
typedef struct fsig_log_checkpoint fsig_log_checkpoint;
typedef struct fsig_log_report fsig_log_report;

/* A SHA-256 hash: either the hash of the data to sign, or a fingerprint, which identifies a public
 * key or a set of parameters. */
typedef struct fsig_digest {
    uint8_t bytes[32];
} fsig_digest;

/* These compute the hash that fsig_sign and fsig_verify take in place of the data itself. */
FSIG_CALL fsig_hash_bytes(const void* data, size_t size, fsig_digest* out);
FSIG_CALL fsig_hash_file(const char* path, fsig_digest* out);
/* Reads an open file descriptor to its end, and leaves it open. */
FSIG_CALL fsig_hash_stream(int descriptor, fsig_digest* out);

/* A hasher computes the same hash for data that arrives in pieces. */
FSIG_CALL fsig_hasher_new(fsig_hasher** out);
FSIG_CALL fsig_hasher_update(fsig_hasher* hasher, const void* data, size_t size);
/* Gets the hash of the pieces so far, and starts again with none. */
FSIG_CALL fsig_hasher_finish(fsig_hasher* hasher, fsig_digest* out);
FSIG_API void fsig_hasher_free(fsig_hasher* hasher);

/* ---- Options ---- */

/* One type holds the options of all calls. The "Options:" line of a call lists the options that it
 * uses, and the call ignores the rest. A setter replaces the earlier value with a copy of the new
 * one. Passing NULL as the value restores the default. */

/* The flags for fsig_options_set_flags. Combine them with `|`. */
enum {
    FSIG_ALLOW_WEAK = 1,       /* accept sizes that are too small for real use */
    FSIG_OVERWRITE = 2,        /* replace existing files; a key that is replaced is wiped */
    FSIG_DOUBLE_CHECK = 4,     /* in a setup, search for the primes twice and compare */
    FSIG_FOR_LOG = 8,          /* make a key that seals one log, and signs nothing else */
    FSIG_ALLOW_TRUNCATED = 16, /* accept a log wherever it ends */
    FSIG_MANUAL = 32,          /* make a key that moves only when told to, and not when it signs */
    FSIG_CONFIRMED = 64,       /* make a move that would otherwise be FSIG_TOO_FAR */
    FSIG_ALLOW_STALE = 128,    /* accept a signed keyring that has expired */
    FSIG_NO_RATCHET = 256,     /* do not bind a new key to the TPM */
    FSIG_FOR_RECOVERY = 512    /* make a recovery key, which is for backing up and is not bound */
};

/* Receives a long call's progress, on the thread that made the call. `total` is 0 if the total is
 * unknown. Return 0 to continue. Any other value ends the call with FSIG_STOPPED. */
typedef int (*fsig_progress)(void* context, const char* stage, uint64_t done, uint64_t total);

/* Receives a sentence about something that did not stop a call, but that its user should know. */
typedef void (*fsig_warn)(void* context, const char* warning);

FSIG_CALL fsig_options_new(fsig_options** out);
FSIG_API void fsig_options_free(fsig_options* options);

FSIG_CALL fsig_options_set_flags(fsig_options* options, unsigned flags);
/* Sets the progress callback. What `context` points to is not copied, so it must outlive the calls
 * that use these options. */
FSIG_CALL fsig_options_set_progress(fsig_options* options, fsig_progress progress, void* context);
/* The same for the callback that is told if old copies of a new key will go on working. */
FSIG_CALL fsig_options_set_warn(fsig_options* options, fsig_warn warn, void* context);
/* Sets the setup checkpoint or audit checkpoint: a folder in which a setup or an audit saves its
 * finished work, so that repeating an interrupted call resumes it. */
FSIG_CALL fsig_options_set_checkpoint(fsig_options* options, const char* folder);
/* Sets the passphrase of a key file. The options keep a copy in secret memory, which is wiped when
 * they are freed. You must wipe your own copy. */
FSIG_CALL fsig_options_set_passphrase(fsig_options* options, const void* passphrase, size_t size);
/* Sets the path of a ratchet file: a small file whose secret encrypts the key file and changes
 * whenever the key does, so that old copies of the key file no longer open. fsig_keygen creates the
 * ratchet file at this path. fsig_signer_open needs the path only if the file has been moved.
 * The path "tpm" makes fsig_keygen fail unless it can bind the key to the TPM. */
FSIG_CALL fsig_options_set_ratchet(fsig_options* options, const char* path);
/* Makes a new key clock-bound: its period 0 starts at the Unix time `start`, and each period lasts
 * `period_seconds`. Without a schedule, a key is a counting key, whose periods are just numbers. */
FSIG_CALL fsig_options_set_schedule(fsig_options* options, int64_t start, int64_t period_seconds);
/* Sets a new key's recovery key: a second key that may revoke the new key from any period. */
FSIG_CALL fsig_options_set_recovery(fsig_options* options, const fsig_public_key* key);
/* Sets the fingerprint that the publisher of a new key's parameters announced. Any other parameters
 * are then refused with FSIG_UNSOUND, and these need no audit. */
FSIG_CALL fsig_options_set_fingerprint(fsig_options* options, const fsig_digest* fingerprint);
/* Sets the namespace, which says what a signature is for. A verifier accepts only signatures that
 * have the verifier's own namespace. The default is "". */
FSIG_CALL fsig_options_set_namespace(fsig_options* options, const char* text);
/* Sets the comment that is signed as part of a signature or a revocation. */
FSIG_CALL fsig_options_set_comment(fsig_options* options, const char* text);
/* Sets a verifier's cutoff: only signatures from periods before `period` are trusted. */
FSIG_CALL fsig_options_set_before(fsig_options* options, uint64_t period);
/* Sets the cutoff as a Unix time instead, for clock-bound keys: only signatures from periods that
 * had ended by then are trusted. */
FSIG_CALL fsig_options_set_before_time(fsig_options* options, int64_t time);
/* Adds a revocation for a verifier to apply, keeping any that were added before. */
FSIG_CALL fsig_options_add_revocation(fsig_options* options, const fsig_revocation* revocation);
/* Sets how long to wait for a key's lock (by default, 5 seconds) or for an agent's answer (by
 * default, 2 minutes). */
FSIG_CALL fsig_options_set_timeout(fsig_options* options, int64_t milliseconds);

/* ---- Parameters, setups and audits ---- */

/* The Hohenberger-Waters (HW) schemes need public parameters, which any number of keys can share. A
 * setup computes them, and an audit checks that it did so correctly. They hold the number of
 * periods T, an RSA modulus N, a number g, a hash key K, and a state computed from N, g and K. */

/* Gets the smallest built-in parameters that are long enough for `periods`. The three built-in sets
 * have 2^16 - 2, 2^20 - 2 and 2^24 - 2 periods. They need no setup, and have no organiser to trust.
 * fsig/builtin.hpp says what their security depends on. */
FSIG_CALL fsig_builtin_parameters(uint64_t periods, fsig_parameters** out);
/* Gets the proof of built-in parameters. Returns FSIG_INVALID_ARGUMENT for any other parameters. */
FSIG_CALL fsig_builtin_proof(const fsig_parameters* parameters, fsig_proof** out);

/* Runs a setup. `profile` names the sizes, and is "rsa3072", "rsa2048", "paper" or "theorem"; NULL
 * means "rsa3072". The real number of periods is always two less than a power of two.
 * Options: weak, double check, checkpoint, progress.
 * Warning: whoever runs a setup could forge signatures for every key made from its parameters. */
FSIG_CALL fsig_setup(const char* profile, uint64_t periods, const fsig_options* options,
                     fsig_parameters** out);
/* Like fsig_setup, but also makes a proof, with which the parameters can be audited quickly. It
 * makes either both handles or neither. */
FSIG_CALL fsig_setup_with_proof(const char* profile, uint64_t periods, const fsig_options* options,
                                fsig_parameters** out, fsig_proof** proof);

/* Runs the full audit, or for built-in parameters an audit with their own proof. Returns
 * FSIG_UNSOUND unless the parameters' state was correctly computed from N, g and K.
 * Options: progress.
 * Warning: no audit can show that N, g and K were honestly made, or that the factors of N were
 *          destroyed. */
FSIG_CALL fsig_audit(const fsig_parameters* parameters, const fsig_options* options);
/* Audits parameters with the help of their proof, in about the time that a setup takes. Returns
 * FSIG_UNSOUND if the parameters or the proof are wrong, and FSIG_INVALID_ARGUMENT if the proof is
 * for other parameters.
 * Options: checkpoint, progress. */
FSIG_CALL fsig_audit_with_proof(const fsig_parameters* parameters, const fsig_proof* proof,
                                const fsig_options* options);
/* Runs the full audit, and makes a proof as it goes. This needs no secret.
 * Options: checkpoint, progress. */
FSIG_CALL fsig_prove(const fsig_parameters* parameters, const fsig_options* options,
                     fsig_proof** out);

FSIG_CALL fsig_parameters_read(const char* path, fsig_parameters** out);
/* Options: overwrite. */
FSIG_CALL fsig_parameters_write(const fsig_parameters* parameters, const char* path,
                                const fsig_options* options);
/* Gets T, the number of periods that the parameters have. */
FSIG_CALL fsig_parameters_periods(const fsig_parameters* parameters, uint64_t* out);
FSIG_CALL fsig_parameters_fingerprint(const fsig_parameters* parameters, fsig_digest* out);
/* Sets `*out` to 1 if these are built-in parameters, and to 0 otherwise. */
FSIG_CALL fsig_parameters_are_builtin(const fsig_parameters* parameters, int* out);
FSIG_API void fsig_parameters_free(fsig_parameters* parameters);

FSIG_CALL fsig_proof_read(const char* path, fsig_proof** out);
/* Options: overwrite. */
FSIG_CALL fsig_proof_write(const fsig_proof* proof, const char* path, const fsig_options* options);
/* Gets the fingerprint of the parameters that the proof claims to be for. */
FSIG_CALL fsig_proof_fingerprint(const fsig_proof* proof, fsig_digest* out);
FSIG_API void fsig_proof_free(fsig_proof* proof);

/* ---- Keys ---- */

/* Makes a new key, and writes its secret and public files. `scheme` is a name such as "hw-ro" or
 * "mmm(ed25519)". If `parameters` is NULL and the name contains an HW scheme, the call runs a setup
 * for this key alone, which takes a few seconds.
 *
 * Parameters are audited first, unless they are built in, have the fingerprint in the options, or
 * were made or audited by this user. The audit uses the proof FILE.proof if they were read from
 * FILE. The result is FSIG_UNSOUND if they fail, and FSIG_UNAUDITED if the audit would take more
 * than about a minute.
 *
 * The key is bound to the TPM if this user can use one, as fsig/ratchet.hpp describes.
 * Options: weak, overwrite, manual, for log, for recovery, no ratchet, fingerprint, passphrase,
 *          ratchet, schedule, recovery, progress, warn. */
FSIG_CALL fsig_keygen(const char* scheme, const fsig_parameters* parameters,
                      const char* secret_file, const char* public_file,
                      const fsig_options* options);
/* Like fsig_keygen, but makes `count` independent keys, which is much faster for an HW scheme. Key
 * i is written to `secret_files[i]` and `public_files[i]`. All get the same options, and several
 * keys cannot have a ratchet file, and are bound only on request. If one fails, the keys before it
 * are complete. */
FSIG_CALL fsig_keygen_many(const char* scheme, const fsig_parameters* parameters,
                           const char* const* secret_files, const char* const* public_files,
                           size_t count, const fsig_options* options);

/* Reads the current period and the public key from the unencrypted header of a secret key file.
 * This call takes no lock, and needs no passphrase. */
FSIG_CALL fsig_inspect_key(const char* secret_file, uint64_t* period, fsig_public_key** out);
/* In the same way, gets where the key's ratchet is: "tpm", a file's path, or "" if it has none. */
FSIG_CALL fsig_inspect_ratchet(const char* secret_file, char* buffer, size_t* size);

FSIG_CALL fsig_public_key_read(const char* path, fsig_public_key** out);
FSIG_CALL fsig_public_key_parse(const char* text, size_t size, fsig_public_key** out);
/* Options: overwrite. */
FSIG_CALL fsig_public_key_write(const fsig_public_key* key, const char* path,
                                const fsig_options* options);
/* Gets the key as text, in the form that its file has and that fsig_public_key_parse takes. */
FSIG_CALL fsig_public_key_text(const fsig_public_key* key, char* buffer, size_t* size);
/* Gets the full name of the key's scheme. */
FSIG_CALL fsig_public_key_scheme(const fsig_public_key* key, char* buffer, size_t* size);
/* Gets the total number of periods in the key's life. */
FSIG_CALL fsig_public_key_periods(const fsig_public_key* key, uint64_t* out);
/* Gets the period of a clock-bound key that contains the Unix time `time`. A time before the key's
 * start gives period 0. A time after its end gives a period that the key does not have. */
FSIG_CALL fsig_public_key_period_at(const fsig_public_key* key, int64_t time, uint64_t* out);
FSIG_CALL fsig_public_key_fingerprint(const fsig_public_key* key, fsig_digest* out);
FSIG_API void fsig_public_key_free(fsig_public_key* key);

/* ---- Signing ---- */

/* A call that changes the key returns only after the change is on disk. */

/* Opens a secret key file, and locks it until the signer is freed.
 * Options: passphrase, ratchet, timeout. */
FSIG_CALL fsig_signer_open(const char* secret_file, const fsig_options* options, fsig_signer** out);
/* Like fsig_keygen, but the key is never written to disk, and is lost when the signer is freed.
 * Options: weak, manual, fingerprint, schedule, recovery, progress. */
FSIG_CALL fsig_signer_generate(const char* scheme, const fsig_parameters* parameters,
                               const fsig_options* options, fsig_signer** out);
FSIG_CALL fsig_signer_public_key(const fsig_signer* signer, fsig_public_key** out);
/* Gets the key's current period, which is the earliest that it can still sign in. */
FSIG_CALL fsig_signer_period(const fsig_signer* signer, uint64_t* out);
/* Returns the status with which the key would now refuse to sign, or FSIG_OK. It signs nothing. */
FSIG_CALL fsig_signer_check(const fsig_signer* signer);
/* Sets `*out` to 1 if a counting key has signed in the period that it is still in, and otherwise to
 * 0. Those signatures have no forward security yet. That happens to a manual key, to a key in its
 * last period, and for a while to a key that signs faster than its pace. */
FSIG_CALL fsig_signer_unprotected(const fsig_signer* signer, int* out);
/* Makes the key move only when it is told to, or with 0 whenever it signs. The key's file keeps the
 * choice. */
FSIG_CALL fsig_signer_set_manual(fsig_signer* signer, int manual);
/* Sets the rate of this signer's pace by hand. fsig/signer.hpp describes the pace. */
FSIG_CALL fsig_signer_set_pace(fsig_signer* signer, uint32_t periods_per_minute);
/* Makes any move that the pace has put off, wipes the secret from memory, and unlocks the key. The
 * signer is then good only for fsig_signer_free. */
FSIG_CALL fsig_signer_close(fsig_signer* signer);
/* Closes the signer if it is open, without reporting a failure, and frees it. */
FSIG_API void fsig_signer_free(fsig_signer* signer);

/* Signs `data` in the current period. A clock-bound key first moves to the period that the clock is
 * in, as in fsig_update. If the key is already past that period, the result is FSIG_CLOCK_BEHIND.
 *
 * A counting key has moved to the next period by the time this returns, unless it is manual, is in
 * its last period, or signs faster than its pace. A single-sign key (one that signs only once in
 * each period) always moves, and waits for its pace. An old copy of a key that has since signed
 * here gives FSIG_ROLLED_BACK.
 * Options: namespace, comment, progress. */
FSIG_CALL fsig_sign(fsig_signer* signer, const fsig_digest* data, const fsig_options* options,
                    fsig_signature** out);
/* Signs `count` hashes, which is faster than calling fsig_sign for each. `out` is an array of
 * `count` handles. The signatures share one period, except that a single-sign key uses one period
 * for each, in order.
 * Options: namespace, comment, progress. */
FSIG_CALL fsig_sign_many(fsig_signer* signer, const fsig_digest* data, size_t count,
                         const fsig_options* options, fsig_signature** out);
/* Moves a counting key to its next period. Moves a clock-bound key to the period that the clock is
 * in, which may be the key's current period. This cannot be undone.
 *
 * FSIG_TOO_FAR means that the move is so long that the clock may be wrong. If the clock is right,
 * call fsig_advance_to with the period from fsig_public_key_period_at, or with the count from
 * fsig_public_key_periods if that is smaller. */
FSIG_CALL fsig_update(fsig_signer* signer);
/* Moves the key to `period`. This cannot be undone, so a long move is FSIG_TOO_FAR unless it is
 * confirmed, and a period after the key's last is FSIG_OUT_OF_RANGE.
 * Options: confirmed, progress. */
FSIG_CALL fsig_advance_to(fsig_signer* signer, uint64_t period, const fsig_options* options);
/* Ends the key's life: it erases the whole secret, for good. */
FSIG_CALL fsig_erase(fsig_signer* signer);
/* Encrypts the key file under a new passphrase. Pass NULL and 0 to remove the passphrase. */
FSIG_CALL fsig_change_passphrase(fsig_signer* signer, const void* passphrase, size_t size);
/* Gives the key a new ratchet, and erases its old one. `place` is "tpm", the path of a new ratchet
 * file, or NULL for none. Options: warn. */
FSIG_CALL fsig_change_ratchet(fsig_signer* signer, const char* place, const fsig_options* options);

/* ---- Signing in a server ---- */

/* Each of these makes a signer that can sign, and give its public key, its period and its state.
 * The calls that move, change or close a key, or revoke one, return FSIG_WRONG_USE for it. */

/* An idle signer stays in its old period, and its lock keeps any timer from updating the key. A
 * running signer has a thread that moves a clock-bound key as each period ends, and makes the moves
 * that a counting key's pace has put off. Any number of threads may share one, even to sign.
 *
 * This takes the key out of `signer`, which is then good only for fsig_signer_free.
 * Warning: a child process that inherits a running signer by `fork` may only free it. */
FSIG_CALL fsig_running_signer_new(fsig_signer* signer, fsig_signer** out);

/* Makes a client of the agent at the path `socket`; see docs/agent.md. If `expected` is NULL, the
 * client takes the key that the agent names first. It connects when it has to, so it outlives a
 * restart of the agent. A call returns FSIG_STORAGE if the agent cannot be reached, and
 * FSIG_KEY_MISMATCH if it holds another key. Every call on a client needs exclusive access.
 * Options: timeout. */
FSIG_CALL fsig_agent_client_new(const char* socket, const fsig_public_key* expected,
                                const fsig_options* options, fsig_signer** out);

/* ---- Revocations ---- */

/* Signs a revocation, which says to trust `revoked` only for periods before `cutoff`. `signer` must
 * hold the revoked key itself, or its recovery key. Only a recovery key may name a `successor`, a
 * key to use from now on; otherwise pass NULL. A single-sign key uses up a period for this call, so
 * keep the result until it has been stored.
 * Options: comment. */
FSIG_CALL fsig_revoke(fsig_signer* signer, const fsig_public_key* revoked, uint64_t cutoff,
                      const fsig_public_key* successor, const fsig_options* options,
                      fsig_revocation** out);

FSIG_CALL fsig_revocation_read(const char* path, fsig_revocation** out);
FSIG_CALL fsig_revocation_parse(const char* text, size_t size, fsig_revocation** out);
/* Options: overwrite. */
FSIG_CALL fsig_revocation_write(const fsig_revocation* revocation, const char* path,
                                const fsig_options* options);
/* Gets the revocation as text, in the form that fsig_revocation_parse takes. */
FSIG_CALL fsig_revocation_text(const fsig_revocation* revocation, char* buffer, size_t* size);
/* Gets the fingerprint of the revoked key. Do not trust the results of this call or the next two
 * until a verifier has accepted the revocation. */
FSIG_CALL fsig_revocation_fingerprint(const fsig_revocation* revocation, fsig_digest* out);
/* Gets the cutoff, which is the first period that is not trusted. */
FSIG_CALL fsig_revocation_cutoff(const fsig_revocation* revocation, uint64_t* out);
/* Gets the successor's fingerprint, or all zeros if the revocation names no successor. */
FSIG_CALL fsig_revocation_successor(const fsig_revocation* revocation, fsig_digest* out);
FSIG_API void fsig_revocation_free(fsig_revocation* revocation);

/* ---- Signatures, and verifying ---- */

FSIG_CALL fsig_signature_read(const char* path, fsig_signature** out);
FSIG_CALL fsig_signature_parse(const char* text, size_t size, fsig_signature** out);
/* Options: overwrite. */
FSIG_CALL fsig_signature_write(const fsig_signature* signature, const char* path,
                               const fsig_options* options);
/* Gets the signature as text, in the form that fsig_signature_parse takes. */
FSIG_CALL fsig_signature_text(const fsig_signature* signature, char* buffer, size_t* size);
/* The next four calls get a signature's fields. Do not trust them until the signature has verified.
 * The comment and the namespace may hold any bytes, including NUL. */
FSIG_CALL fsig_signature_comment(const fsig_signature* signature, char* buffer, size_t* size);
FSIG_CALL fsig_signature_namespace(const fsig_signature* signature, char* buffer, size_t* size);
FSIG_CALL fsig_signature_period(const fsig_signature* signature, uint64_t* out);
/* Gets the fingerprint of the key that the signature claims to be made by. */
FSIG_CALL fsig_signature_fingerprint(const fsig_signature* signature, fsig_digest* out);
FSIG_API void fsig_signature_free(fsig_signature* signature);

/* Makes a verifier that trusts `key`. A verifier gets faster as it is used. Returns
 * FSIG_BAD_REVOCATION unless every revocation in the options is genuine and is about `key`.
 * Options: weak, namespace, before, revocations. */
FSIG_CALL fsig_verifier_new(const fsig_public_key* key, const fsig_options* options,
                            fsig_verifier** out);
/* Like fsig_verifier_new, but trusts all of `keys`. fsig_signature_fingerprint says which of them
 * made a good signature. */
FSIG_CALL fsig_verifier_new_many(fsig_public_key* const* keys, size_t count,
                                 const fsig_options* options, fsig_verifier** out);
FSIG_API void fsig_verifier_free(fsig_verifier* verifier);

/* Verifies a signature. Returns FSIG_OK only if the signature is genuine and is to be trusted. For
 * any genuine signature, it sets `*period` to the period of signing, unless `period` is NULL. The
 * period matters, because a stolen key can sign for any period from the theft onwards. */
FSIG_CALL fsig_verify(const fsig_verifier* verifier, const fsig_digest* data,
                      const fsig_signature* signature, uint64_t* period);

/* Verifies `count` signatures, which is faster than calling fsig_verify for each. Returns FSIG_OK
 * only if all are to be trusted, and otherwise the status of the first that is not. `statuses` and
 * `periods` are arrays that get what fsig_verify would give for each. Either may be NULL. If the
 * call itself fails, every entry of `statuses` gets that failure. */
FSIG_CALL fsig_verify_many(const fsig_verifier* verifier, const fsig_digest* data,
                           fsig_signature* const* signatures, size_t count, fsig_status* statuses,
                           uint64_t* periods);

/* Reads a keyring: a folder of trusted public keys and of revocations. */
FSIG_CALL fsig_keyring_read(const char* folder, fsig_keyring** out);
/* Reads a signed keyring's newest version. Returns FSIG_BAD_KEYRING if the file has another pin,
 * lacks its keepers' signatures, or is older than or a fork of one that this user has seen.
 * Options: weak. */
FSIG_CALL fsig_keyring_read_signed(const char* file, const fsig_digest* pin,
                                   const fsig_options* options, fsig_keyring** out);
/* Gets a signed keyring's version, and the Unix times of its date and its expiry. Each is 0 if
 * there is none. */
FSIG_CALL fsig_keyring_version(const fsig_keyring* keyring, uint64_t* number, int64_t* date,
                               int64_t* expires);
/* Makes a keyring that trusts only the key or the member called `name`. */
FSIG_CALL fsig_keyring_only(const fsig_keyring* keyring, const char* name, fsig_keyring** out);
/* Sets the keyring that the calls which verify a log use when they are given no keys. */
FSIG_CALL fsig_options_set_keyring(fsig_options* options, const fsig_keyring* keyring);
/* Makes a verifier that trusts all the keyring's keys, and applies its revocations and its policy.
 * Options: weak, allow stale, namespace, before, revocations. */
FSIG_CALL fsig_keyring_verifier(const fsig_keyring* keyring, const fsig_options* options,
                                fsig_verifier** out);
/* Gets the key called `name`, and adds its revocations to `options`. Pass both on to verify a log,
 * or to make a verifier that trusts only that key. A key cannot carry a policy, so if the keyring
 * has one, this returns FSIG_INVALID_ARGUMENT. Use fsig_keyring_only then. */
FSIG_CALL fsig_keyring_select(const fsig_keyring* keyring, const char* name, fsig_options* options,
                              fsig_public_key** out);
/* Gets the name of a key, such as "alice" for the file alice.pub. Returns FSIG_OTHER_KEY if no key
 * of the keyring has this fingerprint. */
FSIG_CALL fsig_keyring_name(const fsig_keyring* keyring, const fsig_digest* fingerprint,
                            char* buffer, size_t* size);
FSIG_API void fsig_keyring_free(fsig_keyring* keyring);

/* Gets one file of a list of hashes, with FSIG_OK, FSIG_FILE_CHANGED, FSIG_FILE_NOT_LISTED, or
 * FSIG_STORAGE if it cannot be read. Return nonzero to stop the call with FSIG_STOPPED. */
typedef int (*fsig_use_file)(void* context, const char* path, fsig_status status);

/* Verifies the signature on a list of hashes, such as sha256sum writes, and then checks the listed
 * files, or only `files` if there are any. If `signature` is NULL, it is LIST.fsig. Returns the
 * signature's status, or else that of the first file that is not good. `use` may be NULL.
 * Options: progress. */
FSIG_CALL fsig_verify_list(const fsig_verifier* verifier, const char* list, const char* signature,
                           const char* const* files, size_t file_count, const fsig_options* options,
                           fsig_use_file use, void* context);

/* ---- Writing a sealed log ---- */

/* A log is a file of lines, called records. From time to time its writer adds a seal to the file
 * LOG.seals, and moves the key to its next period. A seal is a signature on the previous seal, the
 * bytes added since, and the time. docs/logs.md is the guide. */

/* Sets the longest that a record stays unsealed (by default, 10 seconds), and how often an idle log
 * is sealed (by default, every 5 minutes). */
FSIG_CALL fsig_options_set_seal_times(fsig_options* options, int64_t seal_after_milliseconds,
                                      int64_t heartbeat_milliseconds);
/* Sets how many unsealed bytes make the writer seal at the end of the line (by default, 256 MiB).
 */
FSIG_CALL fsig_options_set_seal_bytes(fsig_options* options, uint64_t bytes);
/* Sets the size at which the writer rotates the log. The default is 0, which means never. */
FSIG_CALL fsig_options_set_rotate_bytes(fsig_options* options, uint64_t bytes);

/* Opens and locks a log and its key, which must have been made with FSIG_FOR_LOG. The writer
 * seals on time from a thread of its own. If that fails, its next call says so.
 * Options: passphrase, ratchet, timeout, seal times, seal bytes, rotate bytes. */
FSIG_CALL fsig_log_open(const char* secret_file, const char* log, const fsig_options* options,
                        fsig_log_writer** out);
/* Appends any bytes. End each record with a line feed. They are durable once they are sealed. */
FSIG_CALL fsig_log_append(fsig_log_writer* writer, const void* bytes, size_t size);
/* Appends whole lines. It first ends a line that a crash has left unfinished, and adds a line feed
 * unless `records` ends with one. Use this one while the writer listens. */
FSIG_CALL fsig_log_append_records(fsig_log_writer* writer, const void* records, size_t size);
/* Appends a line which says that so many records were lost. A writer that has failed leaves that to
 * the next one. */
FSIG_CALL fsig_log_note_lost(fsig_log_writer* writer, uint64_t records);
/* From now until fsig_log_finish, also takes records from this user's clients of `socket`. */
FSIG_CALL fsig_log_listen(fsig_log_writer* writer, const char* socket);
/* Makes a seal now, even if nothing has been appended since the last. */
FSIG_CALL fsig_log_seal(fsig_log_writer* writer);
/* Closes the log with a seal, renames it after that seal's period, and goes on in a new file. */
FSIG_CALL fsig_log_rotate(fsig_log_writer* writer);
/* Gets, once, the latest trouble that did not stop the writer, such as a rotation that failed. The
 * text is empty if there is none. */
FSIG_CALL fsig_log_take_warning(fsig_log_writer* writer, char* buffer, size_t* size);
/* Gets the period in which the next seal will be signed. */
FSIG_CALL fsig_log_writer_period(const fsig_log_writer* writer, uint64_t* out);
/* Stops listening, and seals whatever is unsealed. Freeing the writer does not, so call this first.
 */
FSIG_CALL fsig_log_finish(fsig_log_writer* writer);
FSIG_API void fsig_log_writer_free(fsig_log_writer* writer);

/* Makes a client of a writer that listens on `socket`. It connects when it has to, so it outlives a
 * restart of the writer, and a forked child may go on using it.
 * Options: timeout, which is how long to wait for a writer that is not there (by default, 10 s). */
FSIG_CALL fsig_log_connect(const char* socket, const fsig_options* options, fsig_log_client** out);
/* Returns once these lines are in the log's file. It adds a line feed unless they end with one.
 * Lines that a dying writer did not acknowledge are sent again, and so may be in the log twice. */
FSIG_CALL fsig_log_send(fsig_log_client* client, const void* records, size_t size);
/* Call this if you give up on records. The next send then has the writer log that they were lost.
 */
FSIG_CALL fsig_log_client_note_lost(fsig_log_client* client, uint64_t records);
FSIG_API void fsig_log_client_free(fsig_log_client* client);

/* ---- Verifying a sealed log ---- */

/* A log whose end was cut off looks like a quiet log. So a call that verifies one needs at least
 * one of a maximum age, a log checkpoint and FSIG_ALLOW_TRUNCATED. A log checkpoint records one
 * seal. Keep it out of a thief's reach. */

/* Requires the last seal to be no older than this. */
FSIG_CALL fsig_options_set_max_age(fsig_options* options, int64_t seconds);
/* Requires the log to contain this seal, as well as any that were added before. */
FSIG_CALL fsig_options_add_log_checkpoint(fsig_options* options,
                                          const fsig_log_checkpoint* checkpoint);
/* Lets the log start right after this seal, because its oldest files have been deleted. */
FSIG_CALL fsig_options_set_log_start(fsig_options* options, const fsig_log_checkpoint* checkpoint);

/* Verifies a log under whichever of `keys` sealed it. `files` are its files, in any order. Returns
 * FSIG_OK only if the whole log is sealed and is to be trusted. A log that is being written often
 * gives FSIG_LOG_UNSEALED_TAIL, which means that its sealed part is good.
 *
 * Unless `report` is NULL, this makes a report whenever it reaches a verdict, even a bad one.
 * Options: weak, before, revocations, max age, log checkpoints, log start, allow truncated,
 *          progress. */
FSIG_CALL fsig_log_verify(const char* const* files, size_t file_count, fsig_public_key* const* keys,
                          size_t key_count, const fsig_options* options, fsig_log_report** report);
/* The same for files of seals without their records, as a witness has them. It checks no bytes. */
FSIG_CALL fsig_log_verify_seals(const char* const* files, size_t file_count,
                                fsig_public_key* const* keys, size_t key_count,
                                const fsig_options* options, fsig_log_report** report);

/* A run of consecutive seals, and how much they cover. An empty run is all zeros. */
typedef struct fsig_log_span {
    uint64_t seals;
    uint64_t first_period, last_period;
    int64_t first_time, last_time; /* Unix times, as the writer claims them */
    uint64_t records, bytes;
} fsig_log_span;

/* Gets the part of the log that can be trusted: the seals before any damage and any cutoff. */
FSIG_CALL fsig_log_report_covered(const fsig_log_report* report, fsig_log_span* out);
/* Gets the seals that are genuine, but were made in or after the cutoff period. */
FSIG_CALL fsig_log_report_past_cutoff(const fsig_log_report* report, fsig_log_span* out);
FSIG_CALL fsig_log_report_unsealed_bytes(const fsig_log_report* report, uint64_t* out);
/* Gets the number of seals whose bytes a crash left unsealed, and so unprotected, for a time. */
FSIG_CALL fsig_log_report_recoveries(const fsig_log_report* report, uint64_t* out);
/* Gets the number of files whose copy lacks its last lines, as after logrotate's copytruncate. */
FSIG_CALL fsig_log_report_losses(const fsig_log_report* report, uint64_t* out);
/* Gets the Unix times between which a good excerpt leaves nothing out, by the writer's clock.
 * `after` is -1 if the excerpt starts where the log does. Both are 0 if it shows no such span. */
FSIG_CALL fsig_log_report_complete(const fsig_log_report* report, int64_t* after, int64_t* before);
/* Gets the name of the file that was tampered with, and the first and last lines at fault. `*last`
 * is 0 if they run to the file's end. Without any damage, the name is empty and both are 0. */
FSIG_CALL fsig_log_report_damage(const fsig_log_report* report, uint64_t* first, uint64_t* last,
                                 char* buffer, size_t* size);
/* Gets what the user should know besides the verdict, with a line feed after each warning. */
FSIG_CALL fsig_log_report_warnings(const fsig_log_report* report, char* buffer, size_t* size);
/* Gets a log checkpoint for the last trusted seal. Returns FSIG_INVALID_ARGUMENT if there is none.
 */
FSIG_CALL fsig_log_report_checkpoint(const fsig_log_report* report, fsig_log_checkpoint** out);
FSIG_API void fsig_log_report_free(fsig_log_report* report);

FSIG_CALL fsig_log_checkpoint_read(const char* path, fsig_log_checkpoint** out);
FSIG_CALL fsig_log_checkpoint_parse(const char* text, size_t size, fsig_log_checkpoint** out);
/* Options: overwrite. */
FSIG_CALL fsig_log_checkpoint_write(const fsig_log_checkpoint* checkpoint, const char* path,
                                    const fsig_options* options);
FSIG_CALL fsig_log_checkpoint_text(const fsig_log_checkpoint* checkpoint, char* buffer,
                                   size_t* size);
FSIG_CALL fsig_log_checkpoint_period(const fsig_log_checkpoint* checkpoint, uint64_t* out);
FSIG_API void fsig_log_checkpoint_free(fsig_log_checkpoint* checkpoint);

/* ---- Parts of a sealed log ---- */

/* The callbacks below get a structure that is valid only during the callback. Later releases may
 * append fields to it. Return 0 to continue. Any other value ends the call with FSIG_STOPPED. */

/* The flags of a listed seal and of a record. */
enum {
    FSIG_LOG_RECOVERED = 1,       /* a crash left some of its bytes unsealed for a time */
    FSIG_LOG_LACKS_START = 2,     /* the line starts before the excerpt */
    FSIG_LOG_LACKS_END = 4,       /* the line does not end within the excerpt, or within the seal */
    FSIG_LOG_CONTINUED = 8,       /* this is not the first piece of a line of over 1 MiB */
    FSIG_LOG_CONTINUES = 16,      /* this is not the last piece of such a line */
    FSIG_LOG_OPENS = 32,          /* the seal is the first of its file */
    FSIG_LOG_CLOSES = 64,         /* the seal was made for a rotation */
    FSIG_LOG_CLOCK_STEPPED = 128, /* the writer's clock had jumped since the seal before */
    FSIG_LOG_AFTER_GAP = 256,     /* seals are missing between this one and the one listed before */
    FSIG_LOG_START_UNPROVEN =
        512 /* the excerpt does not show whether an earlier file began the line */
};
/* A record with any of these flags may be only a part of its line, and so may mislead. */
enum {
    FSIG_LOG_PARTIAL = FSIG_LOG_LACKS_START | FSIG_LOG_START_UNPROVEN | FSIG_LOG_LACKS_END |
                       FSIG_LOG_CONTINUED | FSIG_LOG_CONTINUES
};

typedef struct fsig_listed_seal {
    const char* file;
    uint64_t period;
    int64_t time;
    uint64_t first_line,
        last_line; /* counted from 1; both are 0 if it has none, or is after a gap */
    uint64_t bytes;
    unsigned flags;
} fsig_listed_seal;
typedef int (*fsig_use_seal)(void* context, const fsig_listed_seal* seal);

/* Calls `use` with what each seal of `files` says of itself, oldest first. It verifies nothing. */
FSIG_CALL fsig_log_list(const char* const* files, size_t file_count, fsig_use_seal use,
                        void* context);

/* Writes an excerpt: a file with the fewest whole seals that cover the lines `*first` to `*last` of
 * `log`, and their bytes. It then sets those two to the lines that the excerpt discloses.
 * Options: overwrite, progress. */
FSIG_CALL fsig_log_extract(const char* log, uint64_t* first, uint64_t* last, const char* output,
                           const fsig_options* options);

/* Writes one excerpt of all that was logged from `*since` to `*until`, which are Unix times by the
 * writer's clock. `files` are the log's files. It then sets those two as fsig_log_report_complete
 * would. Options: overwrite, progress. */
FSIG_CALL fsig_log_extract_span(const char* const* files, size_t file_count, int64_t* since,
                                int64_t* until, const char* output, const fsig_options* options);

typedef struct fsig_log_record {
    const uint8_t* bytes; /* without the line feed */
    size_t size;
    uint64_t line;   /* its number in its file, or 0 if the excerpt cannot prove that */
    uint64_t period; /* of the seal that covers its last byte */
    int64_t time;    /* of that seal, as the writer claims it */
    unsigned flags;
} fsig_log_record;
typedef int (*fsig_use_record)(void* context, const fsig_log_record* record);

/* Verifies an excerpt as fsig_log_verify does a log. Only if all of it is to be trusted, this then
 * calls `use` with each record, unless `use` is NULL.
 * Options: weak, before, revocations, progress. */
FSIG_CALL fsig_log_verify_excerpt(const char* path, fsig_public_key* const* keys, size_t key_count,
                                  const fsig_options* options, fsig_use_record use, void* context,
                                  fsig_log_report** report);

/* ---- The RSA sequencer ---- */

/* A sequencer steps through the indices 1 to T, and a hash H gives each index an exponent. For each
 * of its starting values modulo N, the sequencer holds a root: that value raised to all the
 * exponents except the current index's. fsig/sequencer.hpp has the details. Names such as SeqSetup
 * are those of Hohenberger and Waters' paper. */

/* An unsigned big-endian integer. */
typedef struct fsig_integer {
    const uint8_t* bytes;
    size_t size;
} fsig_integer;

/* A callback for the hash H. It points `*out` at the exponent for `index`, whose bytes must stay
 * valid until the next call of the callback. Return 0 to continue. Any other value ends the
 * library's call with FSIG_STOPPED. */
typedef int (*fsig_exponent)(void* context, uint64_t index, fsig_integer* out);

/* Defines a sequence by its N, T and H. */
typedef struct fsig_sequence {
    fsig_integer modulus;   /* N, which may be any odd number */
    uint64_t indices;       /* T, which is two less than a power of two */
    fsig_exponent exponent; /* H, or NULL to use H_K, the paper's hash to primes */
    void* context;          /* passed to `exponent`; must outlive the sequencers that use it */
    unsigned prime_bits;    /* for H_K: the size of its primes */
    fsig_integer prime_key; /* for H_K: its key K, of 32 + (prime_bits + 7) / 8 bytes */
} fsig_sequence;

/* Gets the N, T and H_K of HW parameters. `*out` points into `parameters`, so do not free the
 * parameters while you use `*out`. */
FSIG_CALL fsig_parameters_sequence(const fsig_parameters* parameters, fsig_sequence* out);
/* Gets H(index), the exponent of `index`, big-endian. */
FSIG_CALL fsig_sequence_exponent(const fsig_sequence* sequence, uint64_t index, uint8_t* buffer,
                                 size_t* size);

/* Makes the sequencer that the setup of `parameters` has already computed, at index 1.
 * Warning: this state is public. To make a secret state of your own, call
 *          fsig_sequencer_randomize. */
FSIG_CALL fsig_sequencer_from_parameters(const fsig_parameters* parameters, fsig_sequencer** out);
/* Restores a state that fsig_sequencer_save gave. Returns FSIG_MALFORMED if the state is damaged,
 * or belongs to another sequence. */
FSIG_CALL fsig_sequencer_load(const fsig_sequence* sequence, const uint8_t* saved, size_t size,
                              fsig_sequencer** out);
/* SeqSetup: makes the state at index 1, for an array of `len` values.
 * Options: progress. */
FSIG_CALL fsig_sequencer_setup(const fsig_sequence* sequence, const fsig_integer* values,
                               size_t len, const fsig_options* options, fsig_sequencer** out);
/* SeqProgram: makes the state at index `start`. Each value must already have been raised to the
 * exponents of all the indices before `start`.
 * Options: progress. */
FSIG_CALL fsig_sequencer_program(const fsig_sequence* sequence, const fsig_integer* values,
                                 size_t len, uint64_t start, const fsig_options* options,
                                 fsig_sequencer** out);
/* SeqShift: makes the sequencer that would have resulted if each value had been raised to the
 * matching one of `exponents` from the start. */
FSIG_CALL fsig_sequencer_shift(const fsig_sequencer* sequencer, const fsig_integer* exponents,
                               size_t count, fsig_sequencer** out);
/* The same, with `count` fresh random exponents that never leave secret memory. */
FSIG_CALL fsig_sequencer_randomize(const fsig_sequencer* sequencer, size_t count,
                                   fsig_sequencer** out);
/* From now on, keeps the state in a new, locked file, which each move replaces durably. */
FSIG_CALL fsig_sequencer_keep_in(fsig_sequencer* sequencer, const char* path);
/* Opens such a file. */
FSIG_CALL fsig_sequencer_open(const fsig_sequence* sequence, const char* path,
                              fsig_sequencer** out);
/* Gets the product of the current roots, each raised to its exponent, in as many bytes as N has. It
 * is computed in secret memory, in constant time. */
FSIG_CALL fsig_sequencer_product(const fsig_sequencer* sequencer, const fsig_integer* exponents,
                                 size_t count, uint8_t* buffer, size_t* size);
/* Gets that same product, but only after the sequencer has moved to the next index. A buffer that
 * is too short moves nothing. */
FSIG_CALL fsig_sequencer_spend(fsig_sequencer* sequencer, const fsig_integer* exponents,
                               size_t count, uint8_t* buffer, size_t* size);
/* SeqUpdate: moves to the next index, and wipes the old state. */
FSIG_CALL fsig_sequencer_update(fsig_sequencer* sequencer);
/* Moves forward to `index`, with the same result as repeated updates.
 * Options: progress. */
FSIG_CALL fsig_sequencer_jump_to(fsig_sequencer* sequencer, uint64_t index,
                                 const fsig_options* options);
FSIG_CALL fsig_sequencer_index(const fsig_sequencer* sequencer, uint64_t* out);
/* SeqCurrent: gets each value's root at the current index. The roots follow one another in
 * `buffer`, and each is as long as N.
 * Warning: the roots are secret, and you must wipe `buffer` yourself. */
FSIG_CALL fsig_sequencer_current(const fsig_sequencer* sequencer, uint8_t* buffer, size_t* size);
/* Gets each root raised to the current index's exponent, laid out as in fsig_sequencer_current.
 * These values are the same at every index. */
FSIG_CALL fsig_sequencer_public_values(const fsig_sequencer* sequencer, uint8_t* buffer,
                                       size_t* size);
/* Gets the sequencer's whole state, unencrypted.
 * Warning: every copy can give the roots of this index and all later ones. You must wipe the copies
 *          yourself. */
FSIG_CALL fsig_sequencer_save(const fsig_sequencer* sequencer, uint8_t* buffer, size_t* size);
/* Frees the sequencer, and wipes its state. */
FSIG_API void fsig_sequencer_free(fsig_sequencer* sequencer);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
