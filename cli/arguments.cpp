#include "arguments.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <functional>
#include <map>

#include "commands.hpp"
#include "shield.hpp"
#include "values.hpp"

namespace cli {
namespace {

constexpr const char* overview = R"(Example:
  fsig keygen -o alice --no-passphrase      makes alice.key and alice.pub
  fsig sign -k alice.key report.pdf         makes report.pdf.fsig
  fsig update -k alice.key                  the key can no longer sign for period 0
  fsig verify -p alice.pub report.pdf

`fsig COMMAND --help` has each command's flags and examples.

Exit codes; where several apply, the first listed:
  1  does not verify
  2  wrong usage, or a missing, damaged, oversized or unwritable file
  3  the key refuses: used up, period already passed or too far ahead, or in use
  4  genuine, but signed at or after the cutoff
  0  done; everything given was checked and is good)";

/// Every command's flags, and the values that they fill in.
class Arguments {
public:
    Arguments() {
        app_.set_version_flag("--version", "fsig " + std::string(fsig::version()));
        app_.require_subcommand(0, 1);
        app_.get_formatter()->column_width(28);
        app_.get_formatter()->label("REQUIRED", "(required)");
        add_setup();
        add_keygen();
        add_sign();
        add_verify();
        add_update();
        add_inspect();
        add_raw();
        add_import();
        add_export();
        app_.footer(overview);
    }

    Exit run(int argc, const char* const* argv) {
        std::vector<std::string> reversed = shielded(
            std::span(argv, static_cast<std::size_t>(argc)).subspan(argc > 0 ? 1 : 0), valued_);
        std::ranges::reverse(reversed);
        if (!reversed.empty() && reversed.back() == "help") {
            reversed.pop_back();
            reversed.insert(reversed.begin(), "--help");
        }
        try {
            app_.parse(reversed);
        } catch (const CLI::Success& request) {
            app_.exit(request);
            return Exit::done;
        } catch (const CLI::ParseError& error) {
            // A mistyped flag also leaves a required one missing, but it is the cause.
            const auto strays = app_.remaining(true);
            wrong_usage("{}; see `{} --help`",
                        strays.empty() ? unshielded(error.what())
                                       : "did not expect '" + unshielded(strays.front()) + "'",
                        typed().second);
        }
        const auto [command, words] = typed();
        const auto action = actions_.find(command);
        if (action == actions_.end()) wrong_usage("no command given; see `{} --help`", words);
        if (threads_) fsig::set_threads(parse_small_number("--threads", *threads_));
        if (backend_) fsig::set_backend(*backend_);
        return action->second();
    }

private:
    /// The innermost command that was typed, and the words that name it.
    [[nodiscard]] std::pair<const CLI::App*, std::string> typed() const {
        const CLI::App* command = &app_;
        std::string words = "fsig";
        while (!command->get_subcommands().empty()) {
            command = command->get_subcommands().front();
            words += " " + command->get_name();
        }
        return {command, words};
    }

    CLI::App& command(CLI::App& parent, const char* name, const char* summary, const char* examples,
                      std::function<Exit()> action) {
        CLI::App& added = *parent.add_subcommand(name, summary);
        added.footer(std::string("Examples:\n") + examples);
        actions_[&added] = std::move(action);
        value(added, "--threads", "N", threads_, "Use at most N threads (default: all cores)")
            ->group("Speed");
        value(added, "--backend", "NAME", backend_,
              "portable, avx2 or avx512-ifma (default: the fastest here)")
            ->group("Speed");
        return added;
    }

    template <class Target>
    CLI::Option* value(CLI::App& command, const char* flag, const char* type, Target& target,
                       const char* help) {
        CLI::Option* option = command.add_option_function<std::string>(
            flag, [&target](const std::string& text) { target = unshielded(text); }, help);
        for (const std::string& name : option->get_snames()) valued_.insert("-" + name);
        for (const std::string& name : option->get_lnames()) valued_.insert("--" + name);
        return option->type_name(type);
    }

    static void files(CLI::App& command, std::vector<std::string>& target, const char* help) {
        const auto take = [&target](const std::vector<std::string>& names) {
            for (const std::string& name : names) target.push_back(unshielded(name));
        };
        command.add_option_function<std::vector<std::string>>("FILE", take, help)
            ->type_name("")
            ->required();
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

    void add_setup() {
        CLI::App& app = command(app_, "setup", "Make parameters that many keys can share",
                                R"(  fsig setup -o team.params
  fsig setup -o small.params --periods 2^12 --profile rsa2048

Whoever runs a setup could keep the modulus's factors, and forge for every key made from it.)",
                                [this] { return setup_.run(); });
        value(app, "-o,--output", "FILE", setup_.output, "The parameter file to write")->required();
        sizes(app, setup_.sizes);
        app.add_flag("--allow-weak", setup_.allow_weak, "Allow sizes too small for real use");
        app.add_flag("--force", setup_.force, "Replace the file if it exists");
    }

    void add_keygen() {
        CLI::App& app = command(app_, "keygen", "Make a key pair, NAME.key and NAME.pub",
                                R"(  fsig keygen -o alice --params team.params --no-passphrase
  fsig keygen -o bob --params team.params --scheme hw-std --no-passphrase
  fsig keygen -o solo --periods 2^16 --no-passphrase      runs a private setup first
  fsig keygen -o carol --scheme 'mmm(ed25519)' --no-passphrase      needs no setup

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
        CLI::Option* parameters = value(app, "--params", "FILE", keygen_.parameters,
                                        "Shared parameters (default: run a private setup)");
        for (CLI::Option* size : sizes(app, keygen_.sizes)) {
            size->group("Private setup")->excludes(parameters)->option_text(size->get_type_name());
        }
        parameters->option_text("FILE");
        app.add_flag("--no-passphrase", keygen_.no_passphrase,
                     "Confirm that the secret key is stored unencrypted");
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
        files(app, sign_.files, "Files to sign; - is standard input");
        value(app, "-k,--key", "FILE", sign_.key, "The secret key")->required();
        value(app, "-o,--output", "FILE", sign_.output,
              "Where one file's signature goes; - is standard output");
        value(app, "--namespace", "TEXT", sign_.labels.name_space,
              "What the signature is for; verifiers must give the same");
        value(app, "--comment", "TEXT", sign_.labels.comment, "Text to sign along with the file");
        app.add_flag("--allow-weak", sign_.allow_weak, "Don't warn that the key is weak");
        app.add_flag("--force", sign_.force, "Replace signatures that exist");
    }

    void add_verify() {
        CLI::App& app = command(app_, "verify", "Check files against their signatures",
                                R"(  fsig verify -p alice.pub report.pdf data.csv
  fsig verify -p alice.pub report.pdf --before 12      the key was stolen in period 12
  tar c src | fsig verify -p alice.pub - -s src.fsig)",
                                [this] { return verify_.run(); });
        files(app, verify_.files, "Files to check; - is standard input");
        value(app, "-p,--public-key", "FILE", verify_.key, "The public key")->required();
        value(app, "-s,--signature", "FILE", verify_.signature,
              "One file's signature (default: FILE.fsig)");
        value(app, "--namespace", "TEXT", verify_.name_space,
              "The namespace to expect (default: none)");
        value(app, "--before", "PERIOD", verify_.before, "Trust only periods before this one");
        app.add_flag("--allow-weak", verify_.allow_weak, "Accept a key too small for real use");
        app.add_flag("--json", verify_.json, "Print the results as JSON");
    }

    void add_update() {
        CLI::App& app = command(app_, "update", "Move a key forward, erasing its past for good",
                                R"(  fsig update -k alice.key                to the next period
  fsig update -k alice.key --to 1000
  fsig update -k alice.key --to end       erases the secret)",
                                [this] { return update_.run(); });
        value(app, "-k,--key", "FILE", update_.key, "The secret key")->required();
        value(app, "--to", "PERIOD|end", update_.to, "Where to (default: the next period)");
        app.add_flag("--yes", update_.yes,
                     "Confirm a move of over a tenth of the key's life, or a slow one");
        app.add_flag("--allow-weak", update_.allow_weak, "Don't warn that the key is weak");
    }

    void add_inspect() {
        CLI::App& app = command(app_, "inspect", "Describe any fsig file, without verifying it",
                                R"(  fsig inspect alice.key
  fsig inspect report.pdf.fsig --json
  fsig inspect alice.key --public-key > alice.pub)",
                                [this] { return inspect_.run(); });
        value(app, "FILE", "", inspect_.file, "Parameters, a key or a signature")->required();
        CLI::Option* json = app.add_flag("--json", inspect_.json, "Print JSON");
        app.add_flag("--public-key", inspect_.public_key, "Print a key's public key file")
            ->excludes(json);
    }

    void add_import() {
        CLI::App& app =
            command(app_, "import", "Make NAME.key and NAME.pub from cardano-cli's KES keys",
                    R"(  fsig import --skey kes.skey --vkey kes.vkey -o pool --no-passphrase
  fsig import --vkey kes.vkey -o pool      writes pool.pub alone)",
                    [this] { return import_.run(); });
        value(app, "-o,--output", "NAME", import_.name, "The name of the new files")->required();
        value(app, "--skey", "FILE", import_.signing_key, "The signing key, in any period");
        value(app, "--vkey", "FILE", import_.verification_key, "The verification key");
        app.add_flag("--compact", import_.compact, "Sign as kes-compact, not kes-sum");
        app.add_flag("--no-passphrase", import_.no_passphrase,
                     "Confirm that the secret key is stored unencrypted");
        app.add_flag("--force", import_.force, "Replace the files, destroying the old key");
    }

    void add_export() {
        CLI::App& app =
            command(app_, "export", "Write a KES key as cardano-cli's NAME.skey and NAME.vkey",
                    R"(  fsig export -k pool.key -o kes
  fsig export -p pool.pub -o kes      writes kes.vkey alone)",
                    [this] { return export_.run(); });
        value(app, "-o,--output", "NAME", export_.name, "The name of the new files")->required();
        value(app, "-k,--key", "FILE", export_.secret_key,
              "A secret key of kes-sum or kes-compact");
        value(app, "-p,--public-key", "FILE", export_.public_key, "Or its public key");
        app.add_flag("--force", export_.force, "Replace the files if they exist");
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

    CLI::App app_{"Forward-secure signatures: a stolen key can't sign the past.", "fsig"};
    std::map<const CLI::App*, std::function<Exit()>> actions_;
    std::set<std::string> valued_;
    Flag threads_;
    Flag backend_;
    Setup setup_;
    Keygen keygen_;
    Sign sign_;
    Verify verify_;
    Update update_;
    Inspect inspect_;
    Raw raw_;
    Import import_;
    Export export_;
};

}  // namespace

Exit parse_and_run(int argc, const char* const* argv) {
    return Arguments().run(argc, argv);
}

}  // namespace cli
