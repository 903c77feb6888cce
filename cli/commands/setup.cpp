#include "cli/commands/all.hpp"
#include "cli/shared/describe.hpp"
#include "cli/shared/files.hpp"
#include "cli/shared/key_messages.hpp"
#include "cli/shared/setup_flags.hpp"

namespace cli {
namespace {

struct Setup final : Command {
    static constexpr Help help{
        "setup", "Make parameters that many HW keys can share",
        R"(  fsig setup -o team.params      also writes team.params.proof, for audits
  fsig setup -o small.params --periods 2^12 --profile rsa2048
  fsig setup -o builtin.params --builtin
  fsig setup -o big.params --periods 2^32 --checkpoint work --double-check
  mpirun -n 64 fsig setup -o big.params --periods 2^32 --checkpoint work --mpi

Keys of the Hohenberger-Waters (HW) schemes are made from parameters, which hold an RSA modulus N.
Whoever runs a setup could keep the factors of N, and then forge for every key made from it.
A key for yourself needs no shared setup: `fsig keygen` runs a private one.)"};

    Text output = flags.text("-o,--output", "FILE", "The parameter file to write", required);
    OptionalText proof =
        flags.value("--proof", "FILE",
                    "Where to write the proof for audits (default: the -o name plus .proof)");
    Toggle no_proof = flags.toggle("--no-proof", "Do not make a proof", {.excludes = {"--proof"}});
    Sizes sizes{flags};
    SearchFlags search{flags};
    Toggle double_check =
        flags.toggle("--double-check", "Search for every prime twice, and compare the results");
    OptionalText modulus =
        flags.value("--modulus", "FILE",
                    "Use the modulus N in this file, whose factors nobody has; much slower",
                    {.excludes = {"--double-check", "--gpu", "--mpi"}});
    Toggle builtin = flags.toggle(
        "--builtin", "Write out the smallest built-in parameters with enough periods",
        {.excludes = {"--profile", "--modulus-bits", "--prime-bits", "--challenge-bits",
                      "--checkpoint", "--gpu", "--mpi", "--double-check", "--modulus"}});
    Toggle allow_weak = flags.toggle("--allow-weak", "Allow sizes that are too small for real use");
    Toggle json = flags.json();
    Toggle force = flags.toggle("--force", "Replace the files if they exist");

    [[nodiscard]] Exit run() const override;
};

bool prints_a_file(const Setup& command) {
    return command.output == standard_stream || command.proof == standard_stream;
}

fsig::SetupOptions options_of(const Setup& command) {
    fsig::SetupOptions options = command.sizes.options(command.allow_weak);
    options.checkpoint = command.search.checkpoint;
    options.double_check = command.double_check;
    command.search.check(options.profile);
    if (!command.modulus) return options;

    options.modulus =
        read_and_show_modulus(*command.modulus, command.json || prints_a_file(command));
    const unsigned bits = fsig::summarize_modulus(*options.modulus).bits;
    if (const auto smaller = fsig::Profile::named("rsa2048");
        command.sizes.has_default_profile() && bits == smaller.modulus_bits)
        options.profile = smaller;
    if (!command.sizes.modulus_bits && !command.sizes.profile) options.profile.modulus_bits = bits;
    return options;
}

/// Where the proof goes, and whether it may replace a file there.
struct ProofOutput {
    std::string file;
    bool replace;
};

std::optional<ProofOutput> proof_output(const Setup& command) {
    if (command.output == standard_stream && command.proof == standard_stream)
        wrong_usage("--proof: standard output cannot hold both the parameters and their proof");
    if (command.no_proof || (command.output == standard_stream && !command.proof))
        return std::nullopt;
    const std::string file = command.proof.value_or(fsig::proof_beside(command.output).string());
    // An existing OUTPUT.proof may be replaced, since the parameters that it proves are gone or are
    // about to be replaced.
    const bool leftover = command.output != standard_stream &&
                          file == fsig::proof_beside(command.output).string() &&
                          fsig::holds_setup_proof(file);
    ProofOutput output{file, command.force || leftover};
    fsig::with_context("the proof, which --no-proof would skip",
                       [&] { check_proof_destination(file, command.output, output.replace); });
    return output;
}

struct Made {
    fsig::Parameters parameters;
    std::optional<fsig::SetupProof> proof;
};

Made make_parameters(const Setup& command, const fsig::SetupOptions& options, bool with_proof) {
    if (command.builtin) {
        const fsig::Parameters parameters = command.sizes.builtin();
        return {parameters, fsig::builtin_proof(parameters)};
    }
    Made made = with_progress([&] {
        if (!with_proof) return Made{fsig::Parameters::generate(options), std::nullopt};
        auto [parameters, proof] = fsig::generate_with_proof(options);
        return Made{std::move(parameters), std::move(proof)};
    });
    if (!options.modulus) warn_if_memory_unlocked();
    return made;
}

void announce_setup(const Setup& command, const fsig::Parameters& parameters,
                    const std::optional<ProofOutput>& proof) {
    const std::string& file = command.output;
    say("{}: {}parameters for {} periods, profile {}", file, command.builtin ? "built-in " : "",
        parameters.domain().periods().value, parameters.domain().profile().name());
    say("{}: fingerprint {}", file, fsig::to_hex(parameters.fingerprint()));
    if (proof) say("{}: their proof, which makes an audit quick; publish both", proof->file);
    // Making a proof without the factors of N finds every prime a second time, so it is as good as
    // --double-check.
    if (command.builtin || command.double_check || (command.modulus && proof)) return;
    say("One computing error in a setup can make every key fail in half of its periods. Before you "
        "publish the parameters, run "
        "`fsig audit`{}.",
        command.modulus ? "" : ", or set up with --double-check");
}

Exit run_setup(const Setup& command, const fsig::Searcher& searcher) {
    fsig::SetupOptions options = options_of(command);
    options.searcher = searcher;
    check_destination(command.output, command.force, fsig::FileKind::parameters);
    const std::optional<ProofOutput> proof = proof_output(command);
    const Made made = make_parameters(command, options, proof.has_value());

    // Neither the parameters nor the proof can be made again, so a failure to save one does not
    // stop the other.
    const bool saved = save_or_print(command.output, fsig::to_text(made.parameters), command.force);
    const bool proof_saved =
        !proof || save_or_print(proof->file, fsig::to_text(*made.proof), proof->replace);
    if (!saved || !proof_saved) return Exit::bad_input;
    if (command.json) {
        Json fields{{"file", screened(command.output)},
                    {"proof_file", proof ? Json(screened(proof->file)) : Json()}};
        fields.update(description_of(made.parameters));
        print_json(fields);
    } else if (!prints_a_file(command)) {
        announce_setup(command, made.parameters, proof);
    }
    return Exit::done;
}

Exit Setup::run() const {
    if (json && prints_a_file(*this))
        wrong_usage("--json uses standard output, so the parameters and their proof need files");
    return search.run([&](const fsig::Searcher& searcher) { return run_setup(*this, searcher); });
}

}  // namespace

const CommandEntry setup_command = entry_for<Setup>();

}  // namespace cli
