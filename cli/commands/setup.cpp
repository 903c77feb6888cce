#include "cli/commands.hpp"
#include "cli/terminal/progress_bar.hpp"

namespace cli {

fsig::SetupOptions Sizes::options(bool allow_weak) const {
    fsig::Profile sizes = profile ? fsig::Profile::named(*profile) : fsig::Profile{};
    if (modulus_bits) sizes.modulus_bits = parse_small_number("--modulus-bits", *modulus_bits);
    if (prime_bits) {
        sizes.prime_bits = parse_small_number("--prime-bits", *prime_bits);
        sizes.challenge_bits = sizes.prime_bits - 1;
    }
    if (challenge_bits) {
        sizes.challenge_bits = parse_small_number("--challenge-bits", *challenge_bits);
    }
    const fsig::PeriodCount wanted{parse_number("--periods", periods)};
    return {sizes, fsig::with_context("--periods", [&] { return fsig::setup_periods(wanted); }),
            allow_weak};
}

fsig::Parameters Sizes::builtin() const {
    const fsig::PeriodCount wanted{parse_number("--periods", periods)};
    return fsig::with_context("--periods", [&] { return fsig::builtin_parameters(wanted); });
}

namespace {

fsig::SetupOptions options_of(const Setup& command) {
    fsig::SetupOptions options = command.sizes.options(command.allow_weak);
    options.checkpoint = command.search.checkpoint;
    options.double_check = command.double_check;
    command.search.check(options.profile);
    if (!command.modulus) return options;

    options.modulus = read_and_show_modulus(
        *command.modulus, command.output == standard_stream || command.proof == standard_stream);
    const unsigned bits = fsig::summarize_modulus(*options.modulus).bits;
    if (const auto smaller = fsig::Profile::named("rsa2048");
        command.sizes == Sizes{.periods = command.sizes.periods} && bits == smaller.modulus_bits)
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
    const std::string file = command.proof.value_or(proof_beside(command.output));
    // The parameters that a proof under this name was for are gone, or are about to be replaced.
    const bool leftover = command.output != standard_stream &&
                          file == proof_beside(command.output) && fsig::holds_setup_proof(file);
    ProofOutput output{file, command.force || leftover};
    fsig::with_context("the proof, which --no-proof would skip",
                       [&] { check_proof_destination(file, command.output, output.replace); });
    return output;
}

struct Made {
    fsig::Parameters parameters;
    std::optional<fsig::SetupProof> proof;
};

Made generate(fsig::SetupOptions options, bool with_proof) {
    Made made = with_progress([&](fsig::Progress progress) {
        options.progress = std::move(progress);
        if (!with_proof) return Made{fsig::Parameters::generate(options), std::nullopt};
        auto [parameters, proof] = fsig::generate_with_proof(options);
        return Made{std::move(parameters), std::move(proof)};
    });
    if (!options.modulus) warn_if_memory_unlocked();
    return made;
}

Made builtin_of(const Sizes& sizes) {
    const fsig::Parameters parameters = sizes.builtin();
    return {parameters, fsig::builtin_proof(parameters)};
}

void announce_setup(const Setup& command, const fsig::Parameters& parameters,
                    const std::optional<ProofOutput>& proof) {
    const std::string& file = command.output;
    say("{}: {}parameters for {} periods, profile {}", file, command.builtin ? "built-in " : "",
        parameters.domain().periods().value, parameters.domain().profile().name());
    say("{}: fingerprint {}", file, fsig::to_hex(parameters.fingerprint()));
    if (proof) say("{}: their proof, which makes an audit quick; publish both", proof->file);
    // Proving with no trapdoor finds every prime again, so it is as good as a double check.
    if (command.builtin || command.double_check || (command.modulus && proof)) return;
    say("One fault in a setup can break half of every key's life. Before you publish it, run "
        "`fsig audit`{}.",
        command.modulus ? "" : ", or set up with --double-check");
}

Exit run_setup(const Setup& command, const fsig::Searcher& searcher) {
    fsig::SetupOptions options = options_of(command);
    options.searcher = searcher;
    check_destination(command.output, command.force);
    const std::optional<ProofOutput> proof = proof_output(command);
    const Made made =
        command.builtin ? builtin_of(command.sizes) : generate(options, proof.has_value());

    // Neither can be made again, so a failure to save one does not stop the other.
    const bool saved = save_or_print(command.output, fsig::to_text(made.parameters), command.force);
    const bool proof_saved =
        !proof || save_or_print(proof->file, fsig::to_text(*made.proof), proof->replace);
    if (!saved || !proof_saved) return Exit::bad_input;
    if (command.output != standard_stream && command.proof != standard_stream)
        announce_setup(command, made.parameters, proof);
    return Exit::done;
}

}  // namespace

Exit Setup::run() const {
    return search.run([&](const fsig::Searcher& searcher) { return run_setup(*this, searcher); });
}

}  // namespace cli
