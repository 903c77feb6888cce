#include <algorithm>
#include <set>

#include "commands.hpp"
#include "interrupts.hpp"

namespace cli {
namespace {

std::filesystem::path identity(const std::string& file) {
    std::error_code error;
    const auto resolved =
        std::filesystem::weakly_canonical(std::filesystem::absolute(file, error), error);
    return error ? std::filesystem::path(file) : resolved;
}

/// Where each signature goes, checked so that none is made only to be lost.
std::vector<std::string> plan_outputs(const Sign& command) {
    if (command.output && command.files.size() != 1) {
        wrong_usage("-o names one signature, but {} files were given", command.files.size());
    }
    std::set<std::filesystem::path> inputs;
    for (const std::string& file : command.files) inputs.insert(identity(file));

    std::vector<std::string> outputs;
    std::set<std::filesystem::path> taken;
    for (const std::string& file : command.files) {
        const std::string& output = outputs.emplace_back(
            command.output.value_or(file == standard_stream ? file : file + ".fsig"));
        if (!taken.insert(identity(output)).second) wrong_usage("{}: is given twice", file);
        if (output == standard_stream) continue;
        if (inputs.contains(identity(output))) {
            wrong_usage("{}: would be both signed and replaced by a signature", output);
        }
        fsig::check_output(output, overwrite_if(command.force));
    }
    return outputs;
}

}  // namespace

Exit Sign::run() const {
    labels.check();
    // A wrong key should not wait for the inputs, and the key should not be locked while they come.
    static_cast<void>(fsig::Signer::open(key));
    const std::vector<std::string> outputs = plan_outputs(*this);
    std::vector<fsig::Digest> digests;
    for (const std::string& file : files) digests.push_back(hash_data(file));

    fsig::Signer signer = fsig::Signer::open(key);
    const HoldInterrupts until_the_signatures_are_safe;
    // Another signer may have written one while we waited.
    static_cast<void>(plan_outputs(*this));
    const std::vector<fsig::Signature> signatures = signer.sign_many(digests, labels);

    const bool quiet = std::ranges::find(outputs, standard_stream) != outputs.end();
    Exit exit = Exit::done;
    for (std::size_t i = 0; i < files.size(); ++i) {
        const std::string text = fsig::to_text(signatures[i]);
        if (outputs[i] == standard_stream) {
            print_verbatim(text);
        } else if (!save_or_print(outputs[i], text, force)) {
            exit = Exit::bad_input;
        } else if (!quiet) {
            say("{}: signed in period {}", outputs[i], signatures[i].period.value);
        }
    }
    warn_about_key(key, signer, allow_weak);
    return exit;
}

}  // namespace cli
