#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fsig/fsig.hpp"
#include "report.hpp"

/// Each command's arguments, as typed, and the function that runs it.
namespace cli {

using Flag = std::optional<std::string>;

/// The sizes of a setup, whether it is run for others or for one key.
struct Sizes {
    std::string periods = "2^20";
    std::string profile = "rsa3072";
    Flag modulus_bits;
    Flag prime_bits;
    Flag challenge_bits;

    [[nodiscard]] fsig::SetupOptions options(bool allow_weak) const;
    friend bool operator==(const Sizes&, const Sizes&) = default;
};

/// With a progress bar.
[[nodiscard]] fsig::Parameters generate_parameters(fsig::SetupOptions options);

struct Setup {
    std::string output;
    Sizes sizes;
    bool allow_weak = false;
    bool force = false;

    [[nodiscard]] Exit run() const;
};

struct Keygen {
    std::string name;
    std::string scheme = "hw-ro";
    Flag parameters;
    Sizes sizes;
    bool no_passphrase = false;
    bool allow_weak = false;
    bool force = false;

    [[nodiscard]] Exit run() const;
};

/// NAME.key and NAME.pub.
[[nodiscard]] std::pair<std::string, std::string> key_files(const std::string& name);
void announce_public_key(const std::string& file, const fsig::PublicKey& key);
void announce_keys(const std::string& name, const fsig::PublicKey& key, fsig::Period period,
                   bool no_passphrase);

struct Import {
    std::string name;
    Flag signing_key;
    Flag verification_key;
    bool compact = false;
    bool no_passphrase = false;
    bool force = false;

    [[nodiscard]] Exit run() const;
};

struct Export {
    std::string name;
    Flag secret_key;
    Flag public_key;
    bool force = false;

    [[nodiscard]] Exit run() const;
};

struct Sign {
    std::string key;
    std::vector<std::string> files;
    Flag output;
    fsig::Labels labels;
    bool allow_weak = false;
    bool force = false;

    [[nodiscard]] Exit run() const;
};

struct Verify {
    std::string key;
    std::vector<std::string> files;
    Flag signature;
    std::string name_space;
    Flag before;
    bool allow_weak = false;
    bool json = false;

    [[nodiscard]] Exit run() const;
};

struct Update {
    std::string key;
    Flag to;
    bool yes = false;
    bool allow_weak = false;

    [[nodiscard]] Exit run() const;
};

struct Inspect {
    std::string file;
    bool json = false;
    bool public_key = false;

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

/// The name that stands for standard input, or for standard output.
inline constexpr std::string_view standard_stream = "-";

[[nodiscard]] inline fsig::Overwrite overwrite_if(bool force) {
    return force ? fsig::Overwrite::yes : fsig::Overwrite::no;
}

/// Hashes a file to be signed or verified.
[[nodiscard]] inline fsig::Digest hash_data(const std::string& file) {
    return file == standard_stream ? fsig::hash_stream(0, "standard input") : fsig::hash_file(file);
}

/// The path from which to read one of fsig's own files.
[[nodiscard]] inline std::string input_path(const std::string& file) {
    return file == standard_stream ? "/dev/stdin" : file;
}

/// Refuses a file, or standard output, that `save_or_print` is known to be unable to write.
void check_destination(const std::string& file, bool force);

/// Writes what could not be made again, or only slowly. If that fails, it says so, prints the text
/// so that it is not lost, and returns false.
[[nodiscard]] bool save_or_print(const std::string& file, std::string_view text, bool force);

/// What the owner of a key should hear after using it.
void warn_about_key(const std::string& file, const fsig::Signer& signer, bool allow_weak);

}  // namespace cli
