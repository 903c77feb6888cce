#include <algorithm>
#include <set>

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
    std::vector<std::string> files;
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
  tar c src | fsig sign -k alice.key - > src.fsig)"};
    }

    void add_flags(FlagSet& flags) override {
        flags.arguments("FILE", files, "The files to sign; - is standard input");
        key.add_to(flags).required();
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
bool deliver_as_json(JsonRows& rows, const std::string& file, const std::string& output,
                     const fsig::PublicKey& key, const fsig::Signature& signature, bool force) {
    const std::string text = fsig::to_text(signature);
    Json row{{"file", file}, {"signature_file", nullptr}, {"period", signature.period.value}};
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

Exit Sign::run() const {
    labels.check();
    const fsig::SignerOptions options =
        key.options(std::ranges::count(files, standard_stream) != 0);
    const auto open = [&] {
        fsig::Signer signer = fsig::Signer::open(key.file, options);
        signer.check_signable(files.size());
        return signer;
    };
    // Check the key now, so that a bad one is reported before the inputs are read. Then close it,
    // so that it is not locked while they are read.
    static_cast<void>(clock_target(open(), yes));
    const std::vector<std::string> outputs = plan_outputs(*this);
    std::vector<fsig::Digest> digests;
    for (const std::string& file : files) digests.push_back(hash_data(file));

    // Another signer may have been at work meanwhile.
    fsig::Signer signer = open();
    for (const std::string& file : outputs) check_destination(file, force);
    move_key(key.file, signer, clock_target(signer, yes));

    const HoldInterrupts until_each_batch_is_written;
    const bool quiet = json || std::ranges::find(outputs, standard_stream) != outputs.end();
    JsonRows rows;
    Exit exit = Exit::done;
    for (std::size_t done = 0; done < files.size();) {
        const auto batch =
            std::span(digests).subspan(done, std::min(files_signed_together, files.size() - done));
        for (const fsig::Signature& signature :
             showing_progress([&] { return signer.sign_many(batch, labels); })) {
            const std::string& input = files[done];
            const std::string& file = outputs[done++];
            if (json ? !deliver_as_json(rows, input, file, signer.public_key(), signature, force)
                     : !save_or_print(file, fsig::to_text(signature), force)) {
                exit = Exit::bad_input;
            } else if (!quiet) {
                say("{}: signed in {}", file,
                    describe_period(signer.public_key(), signature.period));
            }
        }
        stop_if_interrupted();
    }
    warn_about_key(key.file, signer.public_key(), signer.period(), allow_weak);
    return exit;
}

}  // namespace

std::unique_ptr<Command> make_sign() {
    return std::make_unique<Sign>();
}

}  // namespace cli
