#include "cli/commands/all.hpp"
#include "cli/shared/describe.hpp"
#include "cli/shared/files.hpp"
#include "cli/shared/setup_flags.hpp"

namespace cli {
namespace {

struct Audit final : Command {
    static constexpr Help help{
        "audit", "Check that a parameter file was computed correctly",
        R"(  fsig audit team.params                    uses team.params.proof if it is there
  fsig audit team.params --fingerprint "$published"
  fsig audit team.params --modulus ceremony.txt
  fsig audit old.params --write-proof       makes old.params.proof
  mpirun -n 64 fsig audit big.params --checkpoint audit-work --mpi

An audit checks that the parameters follow from their modulus N, generator g and hash key K.
With a proof, it takes about as long as the setup did: seconds at the default size.
A full audit needs no proof, and takes minutes. Neither can show that N, g and K were honestly
made, or that the factors of N are gone. Once parameters have passed, `fsig keygen` takes them
without another audit.)"};

    Text file = flags.argument("FILE", "The parameter file", required);
    OptionalText proof =
        flags.value("--proof", "FILE", "The proof of the parameters (default: FILE.proof)");
    Toggle full = flags.toggle("--full", "Use no proof, and repeat every exponentiation");
    Toggle write_proof =
        flags.toggle("--write-proof", "Run a full audit, and write a proof if it passes");
    OptionalText modulus = flags.value(
        "--modulus", "FILE", "Also check that the setup was run on the modulus N in this file");
    OptionalText fingerprint =
        flags.value("--fingerprint", "HEX", "Also check that the parameters have this fingerprint");
    SearchFlags search{flags};
    Toggle json = flags.json();
    Toggle force = flags.toggle("--force", "With --write-proof, replace the proof if it exists");

    [[nodiscard]] Exit run() const override;
};

struct FoundProof {
    fsig::SetupProof proof;
    std::optional<std::string> file;  ///< none for a built-in proof
};

/// Finds the proof to use: the one named by --proof, or else FILE.proof, or else a built-in one.
std::optional<FoundProof> find_proof(const Audit& command, const fsig::Parameters& parameters) {
    if (command.proof) {
        fsig::SetupProof proof = fsig::read_setup_proof(input_path(*command.proof));
        if (proof.fingerprint != parameters.fingerprint())
            wrong_usage(
                "{}: is the proof of other parameters, with the fingerprint {}, and not of {}",
                *command.proof, fsig::to_hex(proof.fingerprint), command.file);
        return FoundProof{std::move(proof), command.proof};
    }
    const auto warn = [](const std::string& problem) { complain("warning: {}", problem); };
    if (auto proof = fsig::read_proof_beside(input_path(command.file), parameters, warn))
        return FoundProof{std::move(*proof), fsig::proof_beside(command.file)};
    if (auto proof = fsig::builtin_proof(parameters))
        return FoundProof{std::move(*proof), std::nullopt};
    return std::nullopt;
}

/// Whether `file` holds a setup proof that is damaged or is for other parameters.
bool is_stale_proof(const std::string& file, const fsig::Parameters& parameters) {
    if (!fsig::holds_setup_proof(file)) return false;
    try {
        return fsig::read_setup_proof(file).fingerprint != parameters.fingerprint();
    } catch (const fsig::Error& error) {
        return error.code() == fsig::Errc::malformed;
    }
}

void check_given_modulus(const Audit& command, const fsig::Parameters& parameters) {
    if (read_and_show_modulus(*command.modulus, command.json) != parameters.domain().modulus())
        throw fsig::Error(fsig::Errc::unsound,
                          command.file + ": its N is not the one in " + *command.modulus);
    if (parameters.origin() != fsig::Origin::given_modulus)
        throw fsig::Error(
            fsig::Errc::unsound,
            command.file +
                ": it was made with a trapdoor, that is, by a setup that knew the factors of N");
}

/// Says what an audit that passed has shown, and what it has not.
void explain_audit(const Audit& command, const fsig::Parameters& parameters,
                   const std::optional<FoundProof>& used) {
    const std::string& file = command.file;
    const fsig::Domain& domain = parameters.domain();
    const bool given = parameters.origin() == fsig::Origin::given_modulus;
    say("{}: passed {}", file,
        !used        ? "a full audit"
        : used->file ? "an audit with the proof in " + *used->file
                     : "an audit with the built-in proof");
    say("{}: the state for all {} periods follows from N, g and K{}", file, domain.periods().value,
        used ? ", unless the proof's maker has the factors of N" : "");
    say("{}: fingerprint {}", file, fsig::to_hex(parameters.fingerprint()));
    if (fsig::is_builtin(parameters))
        say("{}: these are built-in parameters, on the RSA-2048 challenge number", file);
    if (command.modulus) {
        say("{}: N is the one in {}, and K and g follow from it", file, *command.modulus);
    } else if (given) {
        say("{}: K and g follow from N", file);
    }
    say("No audit can show that parameters are sound, that is, safe to use. You still trust that "
        "{} honestly made, and that the factors of N are gone: whoever has them can forge for "
        "every key.{}",
        given ? "N was" : "N, g and K were",
        given ? " An N that was given to the setup may not be a product of safe primes." : "");
}

/// `written` is the file of the proof that the audit made, if it made one.
void report_pass(const Audit& command, const fsig::Parameters& parameters,
                 const std::optional<FoundProof>& used, const std::optional<std::string>& written) {
    if (command.json) {
        const auto& proof_file = used ? used->file : written;
        Json fields{{"file", screened(command.file)},
                    {"verdict", "passed"},
                    {"audit", used ? "proof" : "full"},
                    {"proof_file", proof_file ? Json(screened(*proof_file)) : Json()}};
        fields.update(description_of(parameters));
        print_json(fields);
    } else {
        explain_audit(command, parameters, used);
        if (written) say("{}: their proof, which makes an audit quick", *written);
    }
    const fsig::Domain& domain = parameters.domain();
    if (const auto weakness = domain.profile().weakness(domain.periods()))
        complain("warning: {} is weak: {}", command.file, *weakness);
}

Exit audit_and_write_proof(const Audit& command, const fsig::Parameters& parameters) {
    if (command.proof ? command.proof == standard_stream : command.file == standard_stream)
        wrong_usage("--write-proof needs a file for the proof; name one with --proof");
    const std::string file = command.proof.value_or(fsig::proof_beside(command.file).string());
    const bool replace = command.force || (file == fsig::proof_beside(command.file).string() &&
                                           is_stale_proof(file, parameters));
    check_proof_destination(file, command.file, replace);
    const fsig::SetupProof proof =
        auditing(command.file, [&] { return fsig::prove(parameters, command.search.checkpoint); });
    if (!save_or_print(file, fsig::to_text(proof), replace)) return Exit::bad_input;
    report_pass(command, parameters, std::nullopt, file);
    return Exit::done;
}

Exit run_audit(const Audit& command, const fsig::Searcher& searcher) try {
    const std::string& file = command.file;
    std::optional<fsig::Digest> expected;
    if (command.fingerprint) expected = parse_digest("--fingerprint", *command.fingerprint);
    const fsig::Parameters parameters = fsig::read_parameters(input_path(file));
    fsig::with_context(file, [&] { fsig::check_identity(parameters, expected); });
    if (command.modulus) check_given_modulus(command, parameters);
    if (command.write_proof) return audit_and_write_proof(command, parameters);

    const auto found = command.full ? std::nullopt : find_proof(command, parameters);
    if (found) {
        command.search.check(parameters.domain().profile());
        auditing(file, [&] {
            fsig::audit_with_proof(parameters, found->proof, {command.search.checkpoint, searcher});
        });
    } else if (command.search.any_given()) {
        wrong_usage(
            "{}: has no usable proof, and a full audit takes no --checkpoint, --mpi or --gpu; name "
            "a proof with --proof, or make one with --write-proof",
            file);
    } else {
        if (!command.full && !command.json)
            say("{}: has no usable proof, so it gets a full audit, which is slow", file);
        auditing(file, [&] { fsig::full_audit(parameters); });
    }
    report_pass(command, parameters, found, std::nullopt);
    return Exit::done;
} catch (const fsig::Error& error) {
    if (error.code() != fsig::Errc::unsound) throw;
    complain("UNSOUND: {}", error.what());
    if (command.json) {
        print_json({{"file", screened(command.file)},
                    {"verdict", "unsound"},
                    {"error", screened(error.what())}});
    }
    return Exit::not_verified;
}

Exit Audit::run() const {
    if (full && proof && !write_proof) wrong_usage("--full uses no proof, so it takes no --proof");
    if (full && search.any_given() && !write_proof)
        wrong_usage("--full takes no --checkpoint, --mpi or --gpu; an audit with a proof does");
    if (write_proof && (search.gpu || search.mpi))
        wrong_usage(
            "--write-proof takes no --mpi or --gpu: they speed up only the search for primes, "
            "which is a small part of its work");
    return search.run([&](const fsig::Searcher& searcher) { return run_audit(*this, searcher); });
}

}  // namespace

const CommandEntry audit_command = entry_for<Audit>();

}  // namespace cli
