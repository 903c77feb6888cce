#include <set>

#include "cli/commands/all.hpp"
#include "cli/shared/describe.hpp"
#include "cli/shared/files.hpp"
#include "cli/shared/trust_flags.hpp"

namespace cli {
namespace {

struct Verify final : Command {
    static constexpr Help help{"verify", "Check files against their signatures",
                               R"(  fsig verify -p alice.pub report.pdf data.csv
  fsig verify -p alice.pub report.pdf --before 12      the stolen key was in period 12
  fsig verify -p alice.pub -p alice2.pub --revocation alice.revoked report.pdf
  tar c src | fsig verify -p alice.pub - -s src.fsig
  fsig verify --keyring team --signer alice dist/*
  fsig verify --keyring team.keyring --pin "$pin" --namespace release app.tar
  fsig verify --keyring team --check SHA256SUMS      checks the list, and then each file in it)"};

    Texts files = flags.arguments("FILE", "The files to check; - is standard input");
    TrustFlags trust{flags};
    OptionalText signature = flags.value("-s,--signature", "FILE",
                                         "The signature of a single file (default: FILE.fsig)");
    OptionalText list = flags.value(
        "--check", "LIST", "Verify this list of hashes, then its files, or only the FILEs");
    Text name_space =
        flags.text("--namespace", "TEXT", "The namespace that the signer gave (default: none)");
    Toggle json = flags.json();

    [[nodiscard]] Exit run() const override;
};

/// Signatures are read and verified this many at a time, or fewer if they are huge.
constexpr std::size_t batch_files = 256;
constexpr std::size_t batch_bytes = std::size_t{4} << 20;

/// Takes files one by one, and reports on them in that order, a batch at a time.
class Run {
public:
    Run(const Verify& command, const Trust& trust)
        : command_(command),
          verifier_(trust.keys, trust.options),
          several_keys_(trust.keys.keys().size() > 1 || command.trust.keys.size() > 1) {}

    void add(const std::string& file) {
        try {
            fsig::Signature signature =
                fsig::read_signature(command_.signature ? input_path(*command_.signature)
                                                        : fsig::signature_beside(file));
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

    Exit check_list(const std::string& list) {
        fsig::ListOptions options{.files = command_.files};
        if (command_.signature) options.signature = input_path(*command_.signature);
        bool is_judged = false;
        options.notify = [&](const fsig::ListReport& report) {
            is_judged = true;
            if (report.files.empty())
                return report_result(list, report.signature, report.verification);
            if (report.files.size() == 1) {
                for (const std::string& warning : report.warnings) complain("warning: {}", warning);
            }
            report_listed(report.files.back(), list);
        };
        try {
            showing_progress(
                [&] { return fsig::verify_list(verifier_, input_path(list), options); });
        } catch (const fsig::Error& error) {
            if (is_judged) throw;
            report_error(list, error.what());
        }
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
            rows_.print(
                {{"file", screened(file)}, {"verdict", "error"}, {"error", screened(error)}});
    }

    void report_listed(const fsig::CheckedFile& file, const std::string& list) {
        if (file.verdict == fsig::FileVerdict::error) return report_error(file.path, file.problem);
        if (file.verdict != fsig::FileVerdict::good) {
            exit_ = first_of(exit_, Exit::not_verified);
            complain("{}", file.problem);
        } else if (!command_.json) {
            say("{}: OK", file.path);
        }
        if (command_.json)
            rows_.print({{"file", screened(file.path)},
                         {"verdict", name_of(file.verdict)},
                         {"list", list}});
    }

    void report_result(const std::string& file, const fsig::Signature& signature,
                       const fsig::Verification& result) {
        const auto& [name_space, comment] = signature.labels;
        const fsig::TrustedKey* trusted = verifier_.find(signature.fingerprint);
        const std::string words = verifier_.explain(signature, result);
        exit_ = first_of(exit_, exit_for(result.verdict));
        if (!result.good()) complain("{}: {}", file, words);
        if (command_.json) {
            Json row{{"file", file}, {"verdict", name_of(result.verdict)}};
            if (result.period) {
                row.update({{"period", result.period->value},
                            {"namespace", name_space},
                            {"comment", comment},
                            {"fingerprint", fsig::to_hex(signature.fingerprint)}});
                row.update(period_bounds(trusted->key, *result.period));
                if (!trusted->name.empty()) row["signer"] = trusted->name;
                if (result.verdict == fsig::Verdict::after_cutoff && result.vouch)
                    row["vouch"] = fsig::to_hex(*result.vouch);
            } else if (trusted == nullptr) {
                row["claimed_fingerprint"] = fsig::to_hex(signature.fingerprint);
                if (const auto old = verifier_.predecessor_of(signature.fingerprint))
                    row["successor_of"] = fsig::to_hex(*old);
            }
            add_version_of(verifier_.keyring(), row);
            rows_.print(row);
        } else if (result.good()) {
            say("{}: {}", file, words);
            if (several_keys_ && trusted->name.empty())
                say("  key: {}", fsig::to_hex(signature.fingerprint));
            if (!name_space.empty()) say("  namespace: {}", name_space);
            if (!comment.empty()) say("  comment: {}", comment);
        }
        if (!command_.json) print_version_of(verifier_.keyring());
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

/// So that `dir/*` works, it leaves out FILE.fsig where FILE is given too, unless the signature has
/// a signature of its own.
std::vector<std::string> without_their_signatures(std::vector<std::string> files) {
    const std::set<std::string> given(files.begin(), files.end());
    std::erase_if(files, [&](const std::string& file) {
        constexpr std::string_view ending = ".fsig";
        std::error_code ignored;
        return file.ends_with(ending) &&
               given.contains(file.substr(0, file.size() - ending.size())) &&
               !std::filesystem::exists(file + ".fsig", ignored);
    });
    return files;
}

Exit Verify::run() const {
    if (files.empty() && !list)
        wrong_usage("a FILE is required, or else --check; see `fsig verify --help`");
    const std::vector<std::string> signed_files = list ? std::vector{*list} : files;
    if (signature && signed_files.size() != 1) {
        wrong_usage("-s names one signature, but {} files were given", files.size());
    }
    const auto piped_files = count_piped(signed_files);
    if (piped_files > 0 && !signature) wrong_usage("to verify standard input, give -s SIGNATURE");
    Trust trusted = trust.load(piped_files + (signature == standard_stream ? 1 : 0));
    trusted.options.name_space = name_space;
    Run run(*this, trusted);
    if (list) return run.check_list(*list);
    for (const std::string& file : without_their_signatures(files)) run.add(file);
    return run.finish();
}

}  // namespace

const CommandEntry verify_command = entry_for<Verify>();

}  // namespace cli
