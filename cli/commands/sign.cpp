#include <algorithm>
#include <set>
#include <thread>

#include "cli/commands/all.hpp"
#include "cli/shared/describe.hpp"
#include "cli/shared/files.hpp"
#include "cli/shared/key_flags.hpp"
#include "cli/shared/key_messages.hpp"
#include "cli/shared/key_moves.hpp"

namespace cli {
namespace {

struct Sign final : Command {
    KeyFlags key;
    std::optional<std::string> agent;
    std::optional<std::string> public_key;
    std::vector<std::string> files;
    std::optional<std::string> digest;
    std::optional<std::string> output;
    fsig::Labels labels;
    bool yes = false;
    bool json = false;
    bool allow_weak = false;
    bool force = false;

    [[nodiscard]] Help help() const override {
        return {"sign", "Sign files in the key's current period",
                R"(  fsig sign -k alice.key report.pdf data.csv      writes FILE.fsig for each
  fsig sign -k alice.key app.tar --namespace release --comment "version 2.1"
  tar c src | fsig sign -k alice.key - > src.fsig
  fsig sign --agent ci.sock app.tar      sends only the hash to `fsig agent`
  fsig sign -k alice.key --digest "$sha256" -o app.tar.fsig)"};
    }

    void add_flags(FlagSet& flags) override {
        flags.arguments("FILE", files, "The files to sign; - is standard input");
        const DeclaredFlag stored = key.add_to(flags);
        flags
            .value("--agent", "PATH", agent,
                   "Ask the agent at this socket to sign, instead of opening a key")
            .excludes({stored});
        flags
            .value("-p,--public-key", "FILE", public_key,
                   "With --agent, refuse unless the agent holds this key")
            .excludes({stored});
        flags.value("--digest", "HEX", digest,
                    "Sign this SHA-256 hash of a file, instead of a FILE; needs -o");
        flags.value("-o,--output", "FILE", output,
                    "Where to write a single file's signature; - is standard output");
        flags.value("--namespace", "TEXT", labels.name_space,
                    "What the signature is for; verifiers must give the same text");
        flags.value("--comment", "TEXT", labels.comment, "Text to sign along with the file");
        flags.toggle("--yes", yes, "Trust the clock, even if it is far ahead of the key's period");
        flags.toggle("--json", json, "Print the result as JSON");
        flags.toggle("--allow-weak", allow_weak, "Do not warn that the key is weak");
        flags.toggle("--force", force, "Replace signature files that already exist");
    }

    [[nodiscard]] Exit run() const override;
};

/// Signatures are made and written this many at a time, which bounds memory and the wait for
/// Ctrl-C.
constexpr std::size_t files_signed_together = 64;

std::string identity(const std::string& file) {
    std::error_code error;
    const auto resolved =
        std::filesystem::weakly_canonical(std::filesystem::absolute(file, error), error);
    return error ? file : resolved.string();
}

/// Returns where each signature goes. The places are checked first, so that no signature is made
/// and then cannot be saved.
std::vector<std::string> plan_outputs(const Sign& command) {
    if (command.digest) {
        check_destination(*command.output, command.force);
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
        check_destination(output, command.force);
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
            row["signature_file"] = screened_json(output);
        }
    } catch (const fsig::Error& error) {
        complain("{}; the signature is in the JSON instead", error.what());
        row["error"] = screened_json(error.what());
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

using SignBatch = std::function<std::vector<fsig::Signature>(std::span<const fsig::Digest>)>;

/// Signs the job a batch at a time, and writes each signature.
Exit sign_and_write(const Sign& command, const SigningJob& job, const fsig::PublicKey& key,
                    const SignBatch& sign, std::size_t batch_size = files_signed_together) {
    const auto& [outputs, digests] = job;
    const bool quiet = command.json || std::ranges::find(outputs, standard_stream) != outputs.end();
    JsonRows rows;
    Exit exit = Exit::done;
    for (std::size_t done = 0; done < digests.size();) {
        const std::vector<fsig::Signature> batch =
            sign(std::span(digests).subspan(done, std::min(batch_size, digests.size() - done)));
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
        }
        stop_if_interrupted();
    }
    return exit;
}

Exit sign_with_key_file(const Sign& command) {
    const std::string& file = command.key.file;
    const fsig::SignerOptions options =
        command.key.options(std::ranges::count(command.files, standard_stream) != 0);
    const auto open = [&] {
        fsig::Signer signer = fsig::Signer::open(file, options);
        signer.check_signable(command.digest ? 1 : command.files.size());
        return signer;
    };
    // Open the key once now, so that a problem with it is reported before the inputs are read. It
    // is not kept locked while they are read.
    static_cast<void>(clock_target(open(), command.yes));
    const SigningJob job = prepare_job(command);

    // Another signer may have been at work meanwhile.
    fsig::Signer signer = open();
    for (const std::string& output : job.outputs) check_destination(output, command.force);
    move_key(file, signer, clock_target(signer, command.yes));
    const HoldInterrupts so_that_no_used_period_is_lost;
    const Exit exit = sign_and_write(command, job, signer.public_key(), [&](auto digests) {
        return showing_progress([&] { return signer.sign_many(digests, command.labels); });
    });
    warn_about_key(file, signer.public_key(), signer.period(), command.allow_weak);
    return exit;
}

/// Calls `ask`. Up to five times, if the agent is over its limit, it waits for as long as the agent
/// needs to allow that many periods, and asks again.
std::vector<fsig::Signature> waiting_for_periods(
    std::size_t periods, std::size_t per_minute,
    const std::function<std::vector<fsig::Signature>()>& ask) {
    for (int waits_left = 5;; --waits_left) {
        try {
            return ask();
        } catch (const fsig::Error& error) {
            if (error.code() != fsig::Errc::key_in_use || waits_left == 0) throw;
        }
        complain("note: waiting for the agent, which allows {} periods in a minute", per_minute);
        std::this_thread::sleep_for(std::chrono::milliseconds(60'000 * periods / per_minute + 1));
    }
}

Exit sign_with_agent(const Sign& command) {
    if (command.key.passphrase_file || command.key.ratchet || command.yes)
        wrong_usage(
            "--agent takes no --passphrase-file, --ratchet or --yes; give them to `fsig agent`");
    std::optional<fsig::PublicKey> expected;
    if (command.public_key) expected = fsig::read_public_key(input_path(*command.public_key));
    fsig::AgentClient client(*command.agent, expected);
    // Ask now, so that a missing agent is reported before the inputs are read.
    const fsig::AgentStatus status = client.status();
    if (const auto& problem = status.key.problem;
        problem && problem->code() == fsig::Errc::too_far) {
        complain("{}: {}; if the agent's clock is right, restart it as `fsig agent --yes`",
                 *command.agent, problem->what());
        return Exit::key_refuses;
    }
    const std::size_t per_minute = status.periods_per_minute;
    const bool each_uses_a_period = per_minute != 0 && status.public_key.scheme()->single_sign();
    // A job that the agent's limit on periods interrupts could never be finished by repeating it.
    // So once it has begun, it waits.
    bool has_begun = false;
    const auto sign = [&](std::span<const fsig::Digest> digests) {
        const auto ask = [&] { return client.sign_many(digests, command.labels); };
        if (!std::exchange(has_begun, true) || per_minute == 0) return ask();
        return waiting_for_periods(each_uses_a_period ? digests.size() : 1, per_minute, ask);
    };
    const Exit exit = sign_and_write(
        command, prepare_job(command), status.public_key, sign,
        each_uses_a_period ? std::min(per_minute, files_signed_together) : files_signed_together);
    warn_about_key("the agent's key", status.public_key, status.key.period, command.allow_weak);
    return exit;
}

Exit Sign::run() const {
    if (key.file.empty() && !agent)
        wrong_usage("--key is required, or else --agent; see `fsig sign --help`");
    if (files.empty() && !digest)
        wrong_usage("a FILE is required, or else --digest; see `fsig sign --help`");
    if (digest && (!files.empty() || !output))
        wrong_usage("--digest takes no FILE, and needs -o for the signature");
    if (public_key == standard_stream && std::ranges::count(files, standard_stream) != 0)
        wrong_usage("only one input can come from standard input");
    labels.check();
    return agent ? sign_with_agent(*this) : sign_with_key_file(*this);
}

}  // namespace

std::unique_ptr<Command> make_sign() {
    return std::make_unique<Sign>();
}

}  // namespace cli
