#include "cli/program.hpp"

#include "cli/log_commands.hpp"
#include "cli/parser.hpp"

namespace cli {
namespace {

constexpr const char* overview = R"(Example:
  fsig keygen -o alice --builtin            makes alice.key and alice.pub
  fsig sign -k alice.key report.pdf         makes report.pdf.fsig
  fsig update -k alice.key                  the key can no longer sign for period 0
  fsig verify -p alice.pub report.pdf

`fsig COMMAND --help` has each command's flags and examples.

Exit codes; where several apply, the first listed:
  1  does not verify, fails its audit, or has another fingerprint
  2  wrong usage, or a missing, damaged, oversized or unwritable file; a wrong passphrase
  3  the key refuses: used up, period passed, in use, clock behind or too far ahead, rolled back
  4  genuine, but signed at or after a cutoff, or in the future; or a stale log
  5  a log that is good as far as it is sealed, with an unsealed tail
  0  done; everything given was checked and is good)";

/// Every command's flags, and the values that they fill in.
class Arguments : public Parser {
public:
    Arguments() {
        app_.set_version_flag("--version", "fsig " + std::string(fsig::version()));
        app_.require_subcommand(0, 1);
        app_.get_formatter()->column_width(28);
        app_.get_formatter()->label("REQUIRED", "(required)");
        add_setup();
        add_audit();
        add_keygen();
        add_sign();
        add_verify();
        add_update();
        add_inspect();
        add_passphrase();
        add_revoke();
        add_log();
        add_raw();
        add_import();
        add_export();
        app_.footer(overview);
    }

private:
    void unlocking(CLI::App& command, KeyAccess& key) {
        value(command, "--passphrase-file", "FILE", key.passphrase_file,
              "Holds the key's passphrase (default: ask)");
        value(command, "--ratchet", "FILE", key.ratchet,
              "Where its ratchet file is, if that has moved");
    }

    CLI::Option* secret_key(CLI::App& command, KeyAccess& key,
                            const char* help = "The secret key") {
        CLI::Option* option = value(command, "-k,--key", "FILE", key.file, help);
        unlocking(command, key);
        return option;
    }

    void guards(CLI::App& command, NewPassphrase& passphrase, Flag& ratchet) {
        value(command, "--passphrase-file", "FILE", passphrase.file,
              "Holds the new key's passphrase (default: ask)");
        command.add_flag("--no-passphrase", passphrase.none, "Give it none");
        value(command, "--ratchet", "FILE", ratchet,
              "Also encrypt it under this new file, so that old copies die");
    }

    void trust(CLI::App& command, Trust& target) {
        values(command, "-p,--public-key", "FILE", target.keys,
               "A file of public keys to trust; may be repeated")
            ->required();
        value(command, "--before", "PERIOD|TIME", target.before,
              "Trust only periods before this one");
        values(command, "--revocation", "FILE", target.revocations,
               "A file of revocations to obey; may be repeated");
        command.add_flag("--allow-weak", target.allow_weak, "Accept a key too small for real use");
    }

    std::array<CLI::Option*, 5> sizes(CLI::App& command, Sizes& target) {
        return {
            value(command, "--periods", "N", target.periods,
                  "How many; the real count is 2 short of a power of 2 (default: 2^20)"),
            value(command, "--profile", "NAME", target.profile,
                  "rsa3072 (default), rsa2048, or the weak `paper`"),
            value(command, "--modulus-bits", "N", target.modulus_bits,
                  "Change the profile's modulus"),
            value(command, "--prime-bits", "N", target.prime_bits,
                  "Change its primes, and its challenge to one bit fewer"),
            value(command, "--challenge-bits", "N", target.challenge_bits, "Change its challenge")};
    }

    std::array<CLI::Option*, 3> search(CLI::App& command, SearchFlags& target) {
        return {value(command, "--checkpoint", "DIR", target.checkpoint,
                      "Keep finished work here, and go on from it"),
                command.add_flag("--gpu", target.gpu, "Search on a CUDA device"),
                command.add_flag("--mpi", target.mpi, "Search on all ranks of this MPI job")};
    }

    /// Refuses `option` together with any of `others`, and leaves the help as it was.
    static void exclude(CLI::Option* option, const std::vector<CLI::Option*>& others) {
        for (CLI::Option* other : others) {
            option->excludes(other);
            for (CLI::Option* each : {option, other})
                each->option_text(each->get_type_name().empty() ? " " : each->get_type_name());
        }
    }

    void add_setup() {
        CLI::App& app =
            command(app_, "setup", "Make parameters that many keys can share",
                    R"(  fsig setup -o team.params      also writes team.params.proof, for audits
  fsig setup -o small.params --periods 2^12 --profile rsa2048
  fsig setup -o builtin.params --builtin
  fsig setup -o big.params --periods 2^32 --checkpoint work --double-check
  mpirun -n 64 fsig setup -o big.params --periods 2^32 --checkpoint work --mpi

Whoever runs a setup could keep the modulus's factors, and forge for every key made from it.
`fsig keygen --builtin` needs no setup.)",
                    [this] { return setup_.run(); });
        value(app, "-o,--output", "FILE", setup_.output, "The parameter file to write")->required();
        CLI::Option* proof = value(app, "--proof", "FILE", setup_.proof,
                                   "Where their proof goes (default: the same name and .proof)");
        exclude(app.add_flag("--no-proof", setup_.no_proof, "Make no proof"), {proof});
        const auto [periods, profile, modulus_bits, prime_bits, challenge_bits] =
            sizes(app, setup_.sizes);
        const auto [checkpoint, gpu, mpi] = search(app, setup_.search);
        CLI::Option* twice = app.add_flag("--double-check", setup_.double_check,
                                          "Search for every prime twice, and compare");
        CLI::Option* modulus = value(app, "--modulus", "FILE", setup_.modulus,
                                     "Use this N, whose factors nobody has; much slower");
        exclude(modulus, {twice, gpu, mpi});
        exclude(app.add_flag("--builtin", setup_.builtin,
                             "Write out the smallest built-in parameters with enough periods"),
                {profile, modulus_bits, prime_bits, challenge_bits, checkpoint, gpu, mpi, twice,
                 modulus});
        app.add_flag("--allow-weak", setup_.allow_weak, "Allow sizes too small for real use");
        app.add_flag("--force", setup_.force, "Replace the files if they exist");
    }

    void add_audit() {
        CLI::App& app = command(
            app_, "audit", "Check that parameters follow from their public values",
            R"(  fsig audit team.params                    uses team.params.proof if it is there
  fsig audit team.params --modulus ceremony.txt
  fsig audit old.params --write-proof       makes old.params.proof
  mpirun -n 64 fsig audit big.params --checkpoint audit-work --mpi

With a proof, an audit takes about as long as the setup did: seconds at the default size.
A full audit needs no proof, and takes minutes. Neither can show that N, g and K were honestly
made, or that the factors of N are gone.)",
            [this] { return audit_.run(); });
        value(app, "FILE", "", audit_.file, "The parameters")->required();
        value(app, "--proof", "FILE", audit_.proof, "Their proof (default: FILE.proof)");
        app.add_flag("--full", audit_.full, "Use no proof, and repeat every power");
        app.add_flag("--write-proof", audit_.write_proof,
                     "Run a full audit, and write a proof if it passes");
        value(app, "--modulus", "FILE", audit_.modulus,
              "Also check that they were made on this N, with no trapdoor");
        search(app, audit_.search);
        app.add_flag("--force", audit_.force, "With --write-proof, replace the file if it exists");
    }

    void add_keygen() {
        CLI::App& app = command(app_, "keygen", "Make a key pair, NAME.key and NAME.pub",
                                R"(  fsig keygen -o alice --builtin      needs no setup
  fsig keygen -o bob --params team.params --fingerprint "$published" --scheme hw-std
  fsig keygen -o solo --periods 2^16 --no-passphrase      runs a private setup first
  fsig keygen -o carol --scheme 'mmm(ed25519)' --no-passphrase      takes no parameters
  fsig keygen -o dave --builtin --every 1d --ratchet /mnt/token/dave --recovery safe.pub

The built-in parameters have 2^16, 2^20 or 2^24 periods, on the RSA-2048 challenge number.
Whoever factors that number can forge for every key made from them.

Schemes, where A and B are any schemes:
  hw-ro  hw-std  hw-std(k)  hw-hybrid                    from a setup; hw-std signs once a period
  ed25519  ecdsa-p256  rsa-2048  rsa-3072  dsa-2048      one period each
  frog  frog-ml-dsa  frog-star                           post-quantum; frog signs once a period
  wots-sha256  wots-shake256  ml-dsa-44  -65  -87        post-quantum, one period each
  sum(A,B)  product(A,B)  isum(d,A)  bmtree(d,A)  iprod(n,A)  mmm(A)
  kes-sum(d)  kes-compact(d)                             Cardano's)",
                                [this] { return keygen_.run(); });
        value(app, "-o,--output", "NAME", keygen_.name, "The name of both files")->required();
        value(app, "--scheme", "NAME", keygen_.scheme, "hw-ro (default), or any other below");
        CLI::Option* builtin =
            app.add_flag("--builtin", keygen_.builtin,
                         "Use the smallest built-in parameters with enough --periods");
        CLI::Option* parameters = value(app, "--params", "FILE", keygen_.parameters,
                                        "Shared parameters (default: run a private setup)");
        value(app, "--fingerprint", "HEX", keygen_.fingerprint,
              "Refuse the parameters unless they have this fingerprint");
        const auto [periods, profile, modulus_bits, prime_bits, challenge_bits] =
            sizes(app, keygen_.sizes);
        for (CLI::Option* size : {profile, modulus_bits, prime_bits, challenge_bits}) {
            exclude(size->group("Private setup"), {parameters, builtin});
        }
        exclude(parameters, {periods, builtin});
        guards(app, keygen_.passphrase, keygen_.ratchet);
        value(app, "--every", "DURATION", keygen_.every,
              "Bind the key to the clock, with periods like 90m or 1d");
        value(app, "--start", "TIME", keygen_.start,
              "When period 0 starts (default: now, rounded down)");
        value(app, "--recovery", "FILE", keygen_.recovery,
              "A public key that may revoke this one from any period");
        app.add_flag("--log", keygen_.log,
                     "For `fsig log`: it will seal one log, and sign nothing else");
        app.add_flag("--json", keygen_.json, "Print the result as JSON");
        app.add_flag("--allow-weak", keygen_.allow_weak, "Allow sizes too small for real use");
        app.add_flag("--force", keygen_.force, "Replace the files, destroying the old key");
    }

    void add_sign() {
        CLI::App& app =
            command(app_, "sign", "Sign files in the key's current period",
                    R"(  fsig sign -k alice.key report.pdf data.csv      writes FILE.fsig for each
  fsig sign -k alice.key app.tar --namespace release --comment "version 2.1"
  tar c src | fsig sign -k alice.key - > src.fsig)",
                    [this] { return sign_.run(); });
        files(app, "FILE", sign_.files, "Files to sign; - is standard input");
        secret_key(app, sign_.key)->required();
        value(app, "-o,--output", "FILE", sign_.output,
              "Where one file's signature goes; - is standard output");
        value(app, "--namespace", "TEXT", sign_.labels.name_space,
              "What the signature is for; verifiers must give the same");
        value(app, "--comment", "TEXT", sign_.labels.comment, "Text to sign along with the file");
        app.add_flag("--yes", sign_.yes, "Confirm the clock, however far ahead of the key it is");
        app.add_flag("--json", sign_.json, "Print the result as JSON");
        app.add_flag("--allow-weak", sign_.allow_weak, "Don't warn that the key is weak");
        app.add_flag("--force", sign_.force, "Replace signatures that exist");
    }

    void add_verify() {
        CLI::App& app = command(app_, "verify", "Check files against their signatures",
                                R"(  fsig verify -p alice.pub report.pdf data.csv
  fsig verify -p alice.pub report.pdf --before 12      the key was stolen in period 12
  fsig verify -p alice.pub -p alice2.pub --revocation alice.revoked report.pdf
  tar c src | fsig verify -p alice.pub - -s src.fsig)",
                                [this] { return verify_.run(); });
        files(app, "FILE", verify_.files, "Files to check; - is standard input");
        trust(app, verify_.trust);
        value(app, "-s,--signature", "FILE", verify_.signature,
              "One file's signature (default: FILE.fsig)");
        value(app, "--namespace", "TEXT", verify_.name_space,
              "The namespace to expect (default: none)");
        app.add_flag("--json", verify_.json, "Print the results as JSON");
    }

    void add_update() {
        CLI::App& app =
            command(app_, "update", "Move a key forward, erasing its past for good",
                    R"(  fsig update -k alice.key                to the next period, or the clock's
  fsig update -k alice.key --to 2030-01-31T12:00Z
  fsig update -k alice.key --to 1000
  fsig update -k alice.key --to end       erases the secret)",
                    [this] { return update_.run(); });
        secret_key(app, update_.key)->required();
        value(app, "--to", "PERIOD|TIME|end", update_.to,
              "Where to (default: the next period, or the clock's)");
        app.add_flag("--yes", update_.yes,
                     "Confirm a move of over 30 days, a tenth of the key's life or a minute");
        app.add_flag("--json", update_.json, "Print the result as JSON");
        app.add_flag("--allow-weak", update_.allow_weak, "Don't warn that the key is weak");
    }

    void add_inspect() {
        CLI::App& app = command(app_, "inspect", "Describe any fsig file, without verifying it",
                                R"(  fsig inspect alice.key
  fsig inspect report.pdf.fsig --json
  fsig inspect alice.key -p alice.pub      would it sign now, and for this public key?
  fsig inspect alice.key --print-public-key > alice.pub)",
                                [this] { return inspect_.run(); });
        value(app, "FILE", "", inspect_.subject.file, "Any of fsig's files")->required();
        CLI::Option* check =
            app.add_flag("--check", inspect_.check,
                         "Open a secret key and check it against the clock; spends no period");
        CLI::Option* against = value(app, "-p,--public-key", "FILE", inspect_.public_key,
                                     "The same, and that it is this key's");
        value(app, "--max-lag", "N", inspect_.max_lag,
              "The same, and fail if it is over N periods behind the clock");
        unlocking(app, inspect_.subject);
        CLI::Option* json = app.add_flag("--json", inspect_.json, "Print JSON");
        app.add_flag("--print-public-key", inspect_.print_public_key,
                     "Print a key's public key file")
            ->excludes(json, check, against);
    }

    void add_passphrase() {
        CLI::App& app = command(app_, "passphrase", "Set, change or remove a key's passphrase",
                                R"(  fsig passphrase -k alice.key
  fsig passphrase -k alice.key --passphrase-file old.txt --new-passphrase-file new.txt)",
                                [this] { return passphrase_.run(); });
        secret_key(app, passphrase_.key)->required();
        value(app, "--new-passphrase-file", "FILE", passphrase_.passphrase.file,
              "Holds the new one (default: ask)");
        app.add_flag("--no-passphrase", passphrase_.passphrase.none, "Remove it");
    }

    void add_revoke() {
        CLI::App& app =
            command(app_, "revoke", "Say that a key is to be trusted only before some period",
                    R"(  fsig revoke -k alice.key -p alice.pub --from 12 -o alice.revoked
  fsig revoke -k safe.key -p alice.pub --from 2030-01-31 --successor alice2.pub -o alice.revoked

The key itself can revoke only from the period that it is in. Its recovery key can from any.)",
                    [this] { return revoke_.run(); });
        secret_key(app, revoke_.key, "The key itself, or its recovery key")->required();
        value(app, "-p,--public-key", "FILE", revoke_.public_key, "The key to revoke")->required();
        value(app, "--from", "PERIOD|TIME", revoke_.from, "The first period not to trust")
            ->required();
        value(app, "-o,--output", "FILE", revoke_.output, "The revocation to write")->required();
        value(app, "--successor", "FILE", revoke_.successor, "The public key that takes its place");
        value(app, "--comment", "TEXT", revoke_.comment, "Text to sign along, such as the reason");
        app.add_flag("--force", revoke_.force, "Replace the file if it exists");
    }

    void add_import() {
        CLI::App& app = command(
            app_, "import", "Make NAME.key and NAME.pub from cardano-cli's KES keys",
            R"(  fsig import --skey kes.skey --vkey kes.vkey -o pool --no-passphrase --erase-source
  fsig import --vkey kes.vkey -o pool      writes pool.pub alone)",
            [this] { return import_.run(); });
        value(app, "-o,--output", "NAME", import_.name, "The name of the new files")->required();
        value(app, "--skey", "FILE", import_.signing_key, "The signing key, in any period");
        value(app, "--vkey", "FILE", import_.verification_key, "The verification key");
        app.add_flag("--compact", import_.compact, "Sign as kes-compact, not kes-sum");
        app.add_flag("--erase-source", import_.erase_source,
                     "Overwrite and remove the --skey file once the new key is safe");
        guards(app, import_.passphrase, import_.ratchet);
        app.add_flag("--force", import_.force, "Replace the files, destroying the old key");
    }

    void add_export() {
        CLI::App& app =
            command(app_, "export", "Write a KES key as cardano-cli's NAME.skey and NAME.vkey",
                    R"(  fsig export -k pool.key -o kes
  fsig export -p pool.pub -o kes      writes kes.vkey alone

cardano-node takes every key that it loads to be in period 0. Never give it one that has moved.)",
                    [this] { return export_.run(); });
        value(app, "-o,--output", "NAME", export_.name, "The name of the new files")->required();
        secret_key(app, export_.key, "A secret key of kes-sum or kes-compact");
        value(app, "-p,--public-key", "FILE", export_.public_key, "Or its public key");
        app.add_flag("--force", export_.force, "Replace the files if they exist");
    }

    void add_log() {
        CLI::App& log = *app_.add_subcommand("log", "Keep a sealed log that anyone can verify");
        log.require_subcommand(0, 1);
        log.footer(R"(Examples:
  fsig keygen -o audit --scheme 'mmm(ed25519)' --log --no-passphrase
  journalctl -f | fsig log append -k audit.key audit.log
  fsig log verify -p audit.pub audit.log --max-age 10m)");

        CLI::App& append =
            command(log, "append", "Copy standard input to LOG, and seal it in LOG.seals",
                    R"(  journalctl -f | fsig log append -k audit.key audit.log --seal-every 1s

It also seals at the end of input and on SIGTERM, and rotates on SIGUSR1.)",
                    [this] { return log_append_.run(); });
        value(append, "LOG", "", log_append_.log, "The log")->required();
        secret_key(append, log_append_.key, "A secret key made with --log")->required();
        value(append, "--seal-every", "DURATION", log_append_.seal_every,
              "The longest that a record waits (default: 10s)");
        value(append, "--seal-bytes", "SIZE", log_append_.seal_bytes,
              "Seal once this much waits (default: 256MiB)");
        value(append, "--heartbeat", "DURATION", log_append_.heartbeat,
              "Seal this often when idle (default: 5m)");
        value(append, "--rotate-bytes", "SIZE", log_append_.rotate_bytes,
              "Rotate at this size (default: never)");
        append.add_flag("--allow-weak", log_append_.allow_weak, "Don't warn that the key is weak");

        CLI::App& rotate = command(
            log, "rotate", "Close LOG, rename it to LOG.PERIOD, and go on in a new one",
            "  fsig log rotate -k audit.key audit.log", [this] { return log_rotate_.run(); });
        value(rotate, "LOG", "", log_rotate_.log, "The log")->required();
        secret_key(rotate, log_rotate_.key, "Its secret key")->required();
        rotate.add_flag("--allow-weak", log_rotate_.allow_weak, "Don't warn that the key is weak");

        CLI::App& verify =
            command(log, "verify", "Check a log, and say what its seals cover",
                    R"(  fsig log verify -p audit.pub audit.log.0* audit.log --max-age 10m
  fsig log verify -p audit.pub audit.log --checkpoint seen --write-checkpoint seen

One of --max-age, --checkpoint and --allow-truncated is needed.)",
                    [this] { return log_verify_.run(); });
        files(verify, "LOG", log_verify_.files, "The log's files, oldest first");
        trust(verify, log_verify_.trust);
        value(verify, "--max-age", "DURATION", log_verify_.max_age,
              "The last seal must be no older");
        values(verify, "--checkpoint", "FILE", log_verify_.checkpoints,
               "A seal that the log must have; may be repeated");
        value(verify, "--start", "FILE", log_verify_.start,
              "A checkpoint of the last retired file; the log may start after it");
        verify.add_flag("--allow-truncated", log_verify_.allow_truncated,
                        "Accept that its end may have been cut off");
        value(verify, "--write-checkpoint", "FILE", log_verify_.write_checkpoint,
              "If the log is good, note its last seal here");
        verify.add_flag("--force", log_verify_.force,
                        "Replace that file, though it is not a --checkpoint");
        verify.add_flag("--json", log_verify_.json, "Print the result as JSON");
    }

    void add_raw() {
        CLI::App& raw =
            *app_.add_subcommand("raw", "Use the bare schemes, for interoperability tests");
        raw.require_subcommand(0, 1);
        raw.footer("Examples are under `fsig raw verify --help` and `fsig raw vector --help`.");
        CLI::App& verify = command(
            raw, "verify", "Check a raw signature",
            R"(  fsig raw verify --scheme hw-ro --params team.params --period 5 --message 616263 \
      --public-key @key.hex --signature @signature.hex)",
            [this] { return raw_.verify(); });
        CLI::App& vector = command(
            raw, "vector", "Print a test vector as JSON; the seed is not kept secret",
            R"sh(  fsig raw vector --scheme hw-ro --params team.params --period 5 --message 616263 \
      --seed "$(printf '%064d' 0)")sh",
            [this] { return raw_.vector(); });
        for (CLI::App* app : {&verify, &vector}) {
            value(*app, "--scheme", "NAME", raw_.scheme, "The scheme")->required();
            value(*app, "--params", "FILE", raw_.parameters, "Its parameters, if it has HW in it");
            value(*app, "--period", "N", raw_.period, "The period, from 0")->required();
            value(*app, "--message", "HEX", raw_.message, "The message; any HEX may be @FILE")
                ->required();
            app->add_flag("--allow-weak", raw_.allow_weak, "Allow sizes too small for real use");
        }
        value(verify, "--public-key", "HEX", raw_.public_key, "The raw public key")->required();
        value(verify, "--signature", "HEX", raw_.signature, "The raw signature")->required();
        value(vector, "--seed", "HEX", raw_.seed, "The key's 32-byte seed")->required();
    }

    Setup setup_;
    Audit audit_;
    Keygen keygen_;
    Sign sign_;
    Verify verify_;
    Update update_;
    Inspect inspect_;
    ChangePassphrase passphrase_;
    Revoke revoke_;
    LogAppend log_append_;
    LogRotate log_rotate_;
    LogVerify log_verify_;
    Raw raw_;
    Import import_;
    Export export_;
};

}  // namespace

Exit parse_and_run(int argc, const char* const* argv) {
    return Arguments().run(argc, argv);
}

}  // namespace cli
