#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/shared/key_flags.hpp"
#include "cli/shared/trust_flags.hpp"
#include "cli/terminal/progress_bar.hpp"
#include "cli/terminal/report.hpp"
#include "fsig/fsig.hpp"

/// Each command's arguments, as typed, and the function that runs it.
namespace cli {

/// The sizes of a setup, whether it is run for others or for one key.
struct Sizes {
    std::string periods = "2^20";
    Flag profile{};
    Flag modulus_bits{};
    Flag prime_bits{};
    Flag challenge_bits{};

    [[nodiscard]] fsig::SetupOptions options(bool allow_weak) const;
    /// The smallest built-in parameters with enough periods.
    [[nodiscard]] fsig::Parameters builtin() const;
    friend bool operator==(const Sizes&, const Sizes&) = default;
};

/// Where the search for primes runs, in a setup or in an audit with a proof.
struct SearchFlags {
    Flag checkpoint;
    bool gpu = false;
    bool mpi = false;

    /// Refuses primes that the chosen searcher cannot find.
    void check(const fsig::Profile& profile) const;
    /// Calls `work` with the searcher. Under MPI, only rank 0 does, and the others search for it.
    [[nodiscard]] Exit run(const std::function<Exit(const fsig::Searcher&)>& work) const;

    friend bool operator==(const SearchFlags&, const SearchFlags&) = default;
};

/// Reads N, and shows its size and its ends. With `to_stderr`, it leaves standard output alone.
[[nodiscard]] fsig::Bytes read_and_show_modulus(const std::string& file, bool to_stderr);

/// Where the proof of a parameter file goes, unless the user names a place.
[[nodiscard]] inline std::string proof_beside(const std::string& parameter_file) {
    return parameter_file + ".proof";
}

/// Refuses a place for a proof that is its own parameter file, or that `save_or_print` is known to
/// be unable to write.
void check_proof_destination(const std::string& file, const std::string& parameter_file,
                             bool replace);

struct Setup {
    std::string output;
    Sizes sizes;
    SearchFlags search;
    Flag modulus;
    Flag proof;
    bool no_proof = false;
    bool builtin = false;
    bool double_check = false;
    bool allow_weak = false;
    bool force = false;

    [[nodiscard]] Exit run() const;
};

struct Audit {
    std::string file;
    SearchFlags search;
    Flag modulus;
    Flag proof;
    bool full = false;
    bool write_proof = false;
    bool force = false;

    [[nodiscard]] Exit run() const;
};

struct Keygen {
    std::string name;
    std::string scheme = "hw-ro";
    Flag parameters;
    bool builtin = false;
    Flag fingerprint;
    Sizes sizes;
    NewPassphrase passphrase;
    Flag ratchet;
    Flag every;
    Flag start;
    Flag recovery;
    bool log = false;
    bool json = false;
    bool allow_weak = false;
    bool force = false;

    [[nodiscard]] Exit run() const;
};

/// NAME.key and NAME.pub.
[[nodiscard]] std::pair<std::string, std::string> key_files(const std::string& name);
void announce_public_key(const std::string& file, const fsig::PublicKey& key);
void announce_keys(const std::string& name, const fsig::PublicKey& key, fsig::Period period);

struct Import {
    std::string name;
    Flag signing_key;
    Flag verification_key;
    bool compact = false;
    bool erase_source = false;
    NewPassphrase passphrase;
    Flag ratchet;
    bool force = false;

    [[nodiscard]] Exit run() const;
};

struct Export {
    std::string name;
    KeyAccess key;
    Flag public_key;
    bool force = false;

    [[nodiscard]] Exit run() const;
};

struct Sign {
    KeyAccess key;
    std::vector<std::string> files;
    Flag output;
    fsig::Labels labels;
    bool yes = false;
    bool json = false;
    bool allow_weak = false;
    bool force = false;

    [[nodiscard]] Exit run() const;
};

struct Verify {
    Trust trust;
    std::vector<std::string> files;
    Flag signature;
    std::string name_space;
    bool json = false;

    [[nodiscard]] Exit run() const;
};

struct Update {
    KeyAccess key;
    Flag to;
    bool yes = false;
    bool json = false;
    bool allow_weak = false;

    [[nodiscard]] Exit run() const;
};

struct Revoke {
    KeyAccess key;
    std::string public_key;
    std::string from;
    std::string output;
    Flag successor;
    std::string comment;
    bool force = false;

    [[nodiscard]] Exit run() const;
};

struct ChangePassphrase {
    KeyAccess key;
    NewPassphrase passphrase;

    [[nodiscard]] Exit run() const;
};

struct Inspect {
    KeyAccess subject;  ///< any file, unless it is to be checked
    Flag public_key;
    Flag max_lag;
    bool check = false;
    bool json = false;
    bool print_public_key = false;

    [[nodiscard]] Exit run() const;
};

struct Raw {
    std::string scheme;
    Flag parameters;
    std::string period;
    std::string message;
    std::string public_key;
    std::string signature;
    std::string seed;
    bool allow_weak = false;

    [[nodiscard]] Exit verify() const;
    [[nodiscard]] Exit vector() const;
};

[[nodiscard]] inline fsig::Overwrite overwrite_if(bool force) {
    return force ? fsig::Overwrite::yes : fsig::Overwrite::no;
}

/// Hashes a file to be signed or verified.
[[nodiscard]] inline fsig::Digest hash_data(const std::string& file) {
    return showing_progress([&] {
        return file == standard_stream ? fsig::hash_stream(0, "standard input")
                                       : fsig::hash_file(file);
    });
}

/// Refuses a file, or standard output, that `save_or_print` is known to be unable to write.
void check_destination(const std::string& file, bool force);

/// Says why standard output has just failed, and puts `text` on standard error so that it is not
/// lost.
void print_instead_of_stdout(std::string_view text);

/// Writes what could not be made again, or only slowly. If that fails, it says so, prints the text
/// so that it is not lost, and returns false.
[[nodiscard]] bool save_or_print(const std::string& file, std::string_view text, bool force);

}  // namespace cli
