#pragma once

#include <functional>

#include "cli/shared/command.hpp"

namespace cli {

/// The sizes of a setup, whether it is run for others or for one key.
struct Sizes {
    static constexpr const char* default_periods = "2^20";

    FlagSet& flags;
    Text periods = flags.text("--periods", "N",
                              "Number of periods, rounded to a power of 2 minus 2 (default: 2^20)",
                              {.fallback = default_periods});
    OptionalText profile = flags.value(
        "--profile", "NAME",
        "The sizes: rsa3072 (default), rsa2048, the weak `paper`, or the slow `theorem`");
    OptionalText modulus_bits =
        flags.value("--modulus-bits", "N", "Override the size of the profile's modulus");
    OptionalText prime_bits =
        flags.value("--prime-bits", "N",
                    "Override the profile's prime size; challenges then get one bit fewer");
    OptionalText challenge_bits =
        flags.value("--challenge-bits", "N", "Override the size of hw-ro's challenges");

    [[nodiscard]] bool has_default_profile() const {
        return !profile && !modulus_bits && !prime_bits && !challenge_bits;
    }
    [[nodiscard]] fsig::SetupOptions options(bool allow_weak) const;
    /// The smallest built-in parameters with enough periods.
    [[nodiscard]] fsig::Parameters builtin() const;
};

/// Where the search for primes runs, in a setup or in an audit with a proof.
struct SearchFlags {
    FlagSet& flags;
    OptionalText checkpoint =
        flags.value("--checkpoint", "DIR", "Save finished work in this folder, and resume from it");
    Toggle gpu = flags.toggle("--gpu", "Search for the primes on a CUDA device");
    Toggle mpi = flags.toggle("--mpi", "Search for the primes on all ranks of this MPI job");

    [[nodiscard]] bool any_given() const { return checkpoint || gpu || mpi; }
    /// Refuses a profile whose primes are too large for the chosen searcher.
    void check(const fsig::Profile& profile) const;
    /// Calls `work` with the searcher. Under MPI, only rank 0 does, and the other ranks search for
    /// primes on its behalf.
    [[nodiscard]] Exit run(const std::function<Exit(const fsig::Searcher&)>& work) const;
};

/// Runs a long check of the parameters in `file` with a progress bar, and names the file in errors.
template <class Check>
auto auditing(const std::string& file, Check check) {
    return fsig::with_context(file, [&] { return with_progress(check); });
}

/// Reads N, and shows its size and its first and last digits. With `to_stderr`, it prints them on
/// standard error instead of standard output.
[[nodiscard]] fsig::Bytes read_and_show_modulus(const std::string& file, bool to_stderr);

}  // namespace cli
