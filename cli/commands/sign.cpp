#include <set>

#include "cli/commands/all.hpp"
#include "cli/shared/describe.hpp"
#include "cli/shared/files.hpp"
#include "cli/shared/key_flags.hpp"
#include "cli/shared/key_messages.hpp"

namespace cli {
namespace {

struct Sign final : Command {
    static constexpr Help help{
        "sign", "Sign files, and move the key to its next period",
        R"(  fsig sign -k alice.key report.pdf data.csv      writes FILE.fsig for each
  fsig sign -k alice.key app.tar --namespace release --comment "version 2.1"
  tar c src | fsig sign -k alice.key - > src.fsig
  fsig sign --agent ci.sock app.tar      sends only the hash to `fsig agent`
  fsig sign -k alice.key --digest "$sha256" -o app.tar.fsig

All the files of one command share a period, unless the key signs only once in each. A manual key
stays in its period, and a key that is bound to the clock signs in the clock's. An agent
takes 256 files at a time, and may use a period for each such request.)"};

    Texts files = flags.arguments("FILE", "The files to sign; - is standard input");
    KeyFlags key = KeyFlags::add_to(flags);
    OptionalText agent = flags.value(
        "--agent", "PATH", "Ask the agent at this socket to sign, instead of opening a key",
        {.excludes = {"--key"}});
    OptionalText public_key = flags.value("-p,--public-key", "FILE",
                                          "With --agent, refuse unless the agent holds this key",
                                          {.excludes = {"--key"}});
    OptionalText digest = flags.value(
        "--digest", "HEX", "Sign this SHA-256 hash of a file, instead of a FILE; needs -o");
    OptionalText output = flags.value(
        "-o,--output", "FILE", "Where to write a single file's signature; - is standard output");
    Text name_space = flags.text("--namespace", "TEXT",
                                 "What the signature is for; verifiers must give the same text");
    Text comment = flags.text("--comment", "TEXT", "Text to sign along with the file");
    Toggle yes =
        flags.toggle("--yes", "Trust the clock, even if it is far ahead of the key's period");
    Toggle json = flags.json();
    Toggle allow_weak = flags.toggle("--allow-weak", "Do not warn that the key is weak");
    Toggle force = flags.toggle("--force", "Replace signature files that already exist");

    [[nodiscard]] fsig::Labels labels() const { return {name_space, comment}; }

    [[nodiscard]] Exit run() const override;
};

/// Ctrl-C takes effect after this many files. A single-sign key signs no more than these at a time,
/// so that it never uses a period for a signature that is not written.
constexpr std::size_t files_written_together = 64;

void check_signature_place(const Sign& command, const std::string& output) {
    command.key.check_is_not_passphrase_file(output);
    check_destination(output, command.force, fsig::FileKind::signature);
}

/// Returns where each signature goes. The places are checked first, so that no signature is made
/// and then cannot be saved.
std::vector<std::string> plan_outputs(const Sign& command) {
    if (command.digest) {
        check_signature_place(command, *command.output);
        return {*command.output};
    }
    if (command.output && command.files.size() != 1) {
        wrong_usage("-o names one signature, but {} files were given", command.files.size());
    }
    std::set<std::string> inputs;
    for (const std::string& file : command.files) inputs.insert(identity(file));

    std::vector<std::string> outputs;
    std::set<std::string> taken;
    for (const std::string& file : command.files) {
        const std::string& output = outputs.emplace_back(
            command.output.value_or(file == standard_stream ? file : file + ".fsig"));
        if (!taken.insert(identity(output)).second) wrong_usage("{}: is given twice", file);
        if (output != standard_stream && inputs.contains(identity(output))) {
            wrong_usage("{}: would be both signed and replaced by a signature", output);
        }
        check_signature_place(command, output);
    }
    return outputs;
}

/// Writes a signature to its file, and prints its JSON row. A signature that is not written to a
/// file goes in the row itself, so that it is not lost and standard output stays JSON. Returns
/// false if writing the file failed.
bool deliver_as_json(JsonRows& rows, Json row, const std::string& output,
                     const fsig::PublicKey& key, const fsig::Signature& signature, bool force) {
    const std::string text = fsig::to_text(signature);
    row.update({{"signature_file", nullptr}, {"period", signature.period.value}});
    row.update(period_bounds(key, signature.period));
    row["fingerprint"] = fsig::to_hex(signature.fingerprint);
    try {
        if (output != standard_stream) {
            fsig::write_file(output, text, overwrite_if(force));
            row["signature_file"] = screened(output);
        }
    } catch (const fsig::Error& error) {
        complain("{}; the signature is in the JSON instead", error.what());
        row["error"] = screened(error.what());
    }
    const bool in_row = row["signature_file"].is_null();
    if (in_row) row["signature"] = text;
    if (!rows.print(row) && in_row) print_instead_of_stdout(text);
    return !row.contains("error");
}

/// The hashes to sign, and where each one's signature goes.
struct SigningJob {
    std::vector<std::string> outputs;
    std::vector<fsig::Digest> digests;
};

SigningJob prepare_job(const Sign& command) {
    SigningJob job{plan_outputs(command), {}};
    if (command.digest) job.digests.push_back(parse_digest("--digest", *command.digest));
    for (const std::string& file : command.files) job.digests.push_back(hash_data(file));
    return job;
}

Exit sign_and_write(const Sign& command, const SigningJob& job, fsig::AnySigner& signer) {
    const fsig::PublicKey& key = signer.public_key();
    const std::size_t batch_size = key.scheme()->single_sign() ? files_written_together : SIZE_MAX;
    const auto& [outputs, digests] = job;
    const bool quiet = command.json || count_piped(outputs) != 0;
    JsonRows rows;
    Exit exit = Exit::done;
    for (std::size_t done = 0; done < digests.size();) {
        const auto some =
            std::span(digests).subspan(done, std::min(batch_size, digests.size() - done));
        const auto sign = [&] { return signer.sign_many(some, command.labels()); };
        const std::vector<fsig::Signature> batch = command.agent ? sign() : showing_progress(sign);
        const HoldInterrupts until_the_batch_is_written;
        for (const fsig::Signature& signature : batch) {
            const Json input =
                command.digest ? Json{{"file", nullptr}, {"digest", fsig::to_hex(digests[done])}}
                               : Json{{"file", command.files[done]}};
            const std::string& file = outputs[done++];
            if (command.json ? !deliver_as_json(rows, input, file, key, signature, command.force)
                             : !save_or_print(file, fsig::to_text(signature), command.force)) {
                exit = Exit::bad_input;
            } else if (!quiet) {
                say("{}: signed in {}", file, describe_period(key, signature.period));
            }
            if (done % files_written_together == 0) stop_if_interrupted();
        }
        stop_if_interrupted();
        if (done == digests.size())
            warn_after_signing(command.agent.value_or(command.key.file), signer, batch.back(),
                               command.allow_weak);
    }
    return exit;
}

Exit sign_with_key_file(const Sign& command) {
    const std::string& file = command.key.file;
    const fsig::SignerOptions options = command.key.options(count_piped(command.files) != 0);
    const auto open = [&] {
        fsig::Signer signer = fsig::Signer::open(file, options);
        signer.check_signable(command.digest ? 1 : command.files.size());
        return signer;
    };
    // Open the key once now, so that a problem with it is reported before the inputs are read. It
    // is not kept locked while they are read.
    if (const fsig::Signer early = open(); !command.yes) {
        early.check_near(early.clock_period());
    }
    const SigningJob job = prepare_job(command);

    // Another signer may have been at work meanwhile.
    fsig::Signer signer = open();
    for (const std::string& output : job.outputs) check_signature_place(command, output);
    move_key(file, signer, [&] { signer.catch_up(fsig::Confirmed{command.yes}); });
    // The pace is for signers that stay open, and this one ends with its files.
    signer.set_periods_per_minute(UINT32_MAX);
    const HoldInterrupts so_that_no_used_period_is_lost;
    return sign_and_write(command, job, signer);
}

/// Says once why a single-sign key's agent is slow to answer.
fsig::Progress explain_long_wait(const fsig::PublicKey& key) {
    using Clock = std::chrono::steady_clock;
    if (!key.scheme()->single_sign()) return {};
    return [due = Clock::now() + std::chrono::seconds(3)](const fsig::ProgressReport&) mutable {
        if (Clock::now() < due) return;
        due = Clock::time_point::max();
        complain(
            "note: waiting for the agent, whose key needs a new period for each signature; `fsig "
            "agent --periods-per-minute` sets how fast it may use them");
    };
}

Exit sign_with_agent(const Sign& command) try {
    if (command.key.passphrase_file || command.key.ratchet || command.yes)
        wrong_usage(
            "--agent takes no --passphrase-file, --ratchet or --yes; give them to `fsig agent`");
    std::optional<fsig::PublicKey> expected;
    if (command.public_key) expected = fsig::read_public_key(input_path(*command.public_key));
    fsig::AgentClient client(*command.agent, expected);
    // Ask now, so that a missing agent is reported before the inputs are read.
    client.check_signable(command.digest ? 1 : command.files.size());
    const SigningJob job = prepare_job(command);
    const fsig::ProgressScope scope(explain_long_wait(client.public_key()));
    return sign_and_write(command, job, client);
} catch (const fsig::Error& error) {
    return report(error, confirm_at_the_agent);
}

Exit Sign::run() const {
    if (key.file.empty() && !agent)
        wrong_usage("--key is required, or else --agent; see `fsig sign --help`");
    if (files.empty() && !digest)
        wrong_usage("a FILE is required, or else --digest; see `fsig sign --help`");
    if (digest && (!files.empty() || !output))
        wrong_usage("--digest takes no FILE, and needs -o for the signature");
    if (public_key == standard_stream && count_piped(files) != 0) refuse_second_piped_input();
    labels().check();
    return agent ? sign_with_agent(*this) : sign_with_key_file(*this);
}

}  // namespace

const CommandEntry sign_command = entry_for<Sign>();

}  // namespace cli
