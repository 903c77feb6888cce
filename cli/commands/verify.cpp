#include <algorithm>

#include "cli/commands/all.hpp"
#include "cli/shared/describe.hpp"
#include "cli/shared/files.hpp"
#include "cli/shared/key_messages.hpp"
#include "cli/shared/trust_flags.hpp"

namespace cli {
namespace {

struct Verify final : Command {
    TrustFlags trust;
    std::vector<std::string> files;
    std::optional<std::string> signature;
    std::string name_space;
    bool json = false;

    [[nodiscard]] Help help() const override {
        return {"verify", "Check files against their signatures",
                R"(  fsig verify -p alice.pub report.pdf data.csv
  fsig verify -p alice.pub report.pdf --before 12      the key was stolen in period 12
  fsig verify -p alice.pub -p alice2.pub --revocation alice.revoked report.pdf
  tar c src | fsig verify -p alice.pub - -s src.fsig)"};
    }

    void add_flags(FlagSet& flags) override {
        flags.arguments("FILE", files, "The files to check; - is standard input");
        trust.add_to(flags);
        flags.value("-s,--signature", "FILE", signature,
                    "The signature of a single file (default: FILE.fsig)");
        flags.value("--namespace", "TEXT", name_space,
                    "The namespace that the signer gave (default: none)");
        flags.toggle("--json", json, "Print the result as JSON");
    }

    [[nodiscard]] Exit run() const override;
};

/// Signatures are read and verified this many at a time, or fewer if they are huge.
constexpr std::size_t batch_files = 256;
constexpr std::size_t batch_bytes = std::size_t{4} << 20;

struct Outcome {
    Exit exit;
    std::string_view name;  // in JSON
    std::string problem;
};

/// Visible characters can look alike too, such as a Latin and a Cyrillic "e". So if two names first
/// differ outside ASCII, this says where.
std::string first_difference(std::string_view a, std::string_view b) {
    const auto [in_a, in_b] = std::ranges::mismatch(a, b);
    if (in_a == a.end() || in_b == b.end() || ((*in_a | *in_b) & 0x80) == 0) return "";
    return fmt::format("; they differ at byte {}", in_a - a.begin() + 1);
}

Outcome judge(const Verify& command, const fsig::TrustedKey* trusted,
              const fsig::Signature& signature, fsig::Verdict verdict) {
    const std::uint64_t period = signature.period.value;
    const auto quoted = [](const std::string& name) {
        return name.empty() ? "no namespace" : "namespace '" + name + "'";
    };
    switch (verdict) {
    case fsig::Verdict::good:
        return {Exit::done, "good", ""};
    case fsig::Verdict::after_cutoff:
        return {
            Exit::untrusted, "after-cutoff",
            fmt::format("NOT TRUSTED: signed in {}, which is not before {}",
                        describe_period(trusted->key, signature.period), trusted->cutoff->value)};
    case fsig::Verdict::from_future:
        return {Exit::untrusted, "from-future",
                fmt::format("NOT TRUSTED: signed in {}, which is in the future",
                            describe_period(trusted->key, signature.period))};
    case fsig::Verdict::other_namespace:
        return {Exit::not_verified, "other-namespace",
                fmt::format("BAD signature: made in period {} for {}, and checked for {}{}", period,
                            quoted(signature.labels.name_space), quoted(command.name_space),
                            first_difference(signature.labels.name_space, command.name_space))};
    case fsig::Verdict::other_key:
        return {Exit::not_verified, "other-key",
                fmt::format("BAD signature: it claims period {} of another key, {}", period,
                            fsig::to_hex(signature.fingerprint))};
    case fsig::Verdict::invalid:
        break;
    }
    return {Exit::not_verified, "invalid",
            fmt::format("BAD signature: it claims period {}, but the file or the signature has "
                        "been changed",
                        period)};
}

std::string signature_path(const Verify& command, const std::string& file) {
    if (command.signature) return input_path(*command.signature);
    std::string path = file + ".fsig";
    std::error_code ignored;
    const auto status = std::filesystem::status(path, ignored);
    if (!std::filesystem::exists(status) && file.ends_with(".fsig")) {
        wrong_usage("{}: give the file that was signed, not its signature", file);
    }
    // The user did not type this name, so refuse a pipe or a device, which could block the command.
    if (std::filesystem::is_other(status)) wrong_usage("{}: not a regular file", path);
    return path;
}

/// Takes files one by one, and reports on them in that order, a batch at a time.
class Run {
public:
    Run(const Verify& command, const TrustFlags::Loaded& trust)
        : command_(command),
          verifier_(trust.keys, trust.options),
          several_keys_(trust.keys.size() > 1 || command.trust.keys.size() > 1) {}

    void add(const std::string& file) {
        try {
            fsig::Signature signature = fsig::read_signature(signature_path(command_, file));
            bytes_ += signature.raw.size();
            items_.push_back({hash_data(file), std::move(signature)});
            pending_.push_back({file, std::nullopt});
        } catch (const fsig::Error& error) {
            pending_.push_back({file, error.what()});
        }
        if (pending_.size() >= batch_files || bytes_ >= batch_bytes) flush();
    }

    Exit finish() {
        flush();
        return exit_;
    }

private:
    struct Pending {
        std::string file;
        std::optional<std::string> error;
    };

    void flush() {
        const auto results = verifier_.verify_many(items_);
        std::size_t next = 0;
        for (const auto& [file, error] : pending_) {
            if (error) {
                report_error(file, *error);
            } else {
                report_result(file, items_[next].signature, results[next]);
                ++next;
            }
        }
        pending_.clear();
        items_.clear();
        bytes_ = 0;
    }

    void report_error(const std::string& file, const std::string& error) {
        exit_ = first_of(exit_, Exit::bad_input);
        complain("{}", error);
        if (command_.json)
            rows_.print({{"file", screened_json(file)},
                         {"verdict", "error"},
                         {"error", screened_json(error)}});
    }

    void report_result(const std::string& file, const fsig::Signature& signature,
                       const fsig::Verification& result) {
        const auto& [name_space, comment] = signature.labels;
        const fsig::TrustedKey* trusted = verifier_.find(signature.fingerprint);
        const Outcome outcome = judge(command_, trusted, signature, result.verdict);
        exit_ = first_of(exit_, outcome.exit);
        if (!result.good()) complain("{}: {}", file, outcome.problem);
        if (command_.json) {
            Json row{{"file", file}, {"verdict", outcome.name}};
            if (result.period) {
                row.update({{"period", result.period->value},
                            {"namespace", name_space},
                            {"comment", comment},
                            {"fingerprint", fsig::to_hex(signature.fingerprint)}});
                row.update(period_bounds(trusted->key, *result.period));
            }
            rows_.print(row);
        } else if (result.good()) {
            say("{}: good signature, {}", file, describe_period(trusted->key, signature.period));
            if (several_keys_) say("  key: {}", fsig::to_hex(signature.fingerprint));
            if (!name_space.empty()) say("  namespace: {}", name_space);
            if (!comment.empty()) say("  comment: {}", comment);
        }
    }

    const Verify& command_;
    fsig::Verifier verifier_;
    bool several_keys_;
    std::vector<Pending> pending_;
    std::vector<fsig::SignedData> items_;  // of the pending files that could be read
    std::size_t bytes_ = 0;
    JsonRows rows_;
    Exit exit_ = Exit::done;
};

Exit Verify::run() const {
    if (signature && files.size() != 1) {
        wrong_usage("-s names one signature, but {} files were given", files.size());
    }
    const auto piped_files = std::ranges::count(files, standard_stream);
    if (piped_files > 0 && !signature) wrong_usage("to verify standard input, give -s SIGNATURE");
    if (piped_files + trust.piped_inputs() + (signature == standard_stream ? 1 : 0) > 1) {
        wrong_usage("only one input can come from standard input");
    }
    TrustFlags::Loaded trusted = trust.load();
    trusted.options.name_space = name_space;
    Run run(*this, trusted);
    for (const std::string& file : files) run.add(file);
    return run.finish();
}

}  // namespace

std::unique_ptr<Command> make_verify() {
    return std::make_unique<Verify>();
}

}  // namespace cli
