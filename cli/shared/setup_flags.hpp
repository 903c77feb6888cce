#pragma once

#include <array>
#include <functional>

#include "cli/shared/command.hpp"

namespace cli {

/// The sizes of a setup, whether it is run for others or for one key.
struct Sizes {
    std::string periods = "2^20";
    std::optional<std::string> profile{};
    std::optional<std::string> modulus_bits{};
    std::optional<std::string> prime_bits{};
    std::optional<std::string> challenge_bits{};

    /// Returns the flags in the order of the fields.
    std::array<DeclaredFlag, 5> add_to(FlagSet& flags);

    [[nodiscard]] fsig::SetupOptions options(bool allow_weak) const;
    /// The smallest built-in parameters with enough periods.
    [[nodiscard]] fsig::Parameters builtin() const;
    friend bool operator==(const Sizes&, const Sizes&) = default;
};

/// Where the search for primes runs, in a setup or in an audit with a proof.
struct SearchFlags {
    std::optional<std::string> checkpoint;
    bool gpu = false;
    bool mpi = false;

    /// Returns the flags in the order of the fields.
    std::array<DeclaredFlag, 3> add_to(FlagSet& flags);

    /// Refuses a profile whose primes are too large for the chosen searcher.
    void check(const fsig::Profile& profile) const;
    /// Calls `work` with the searcher. Under MPI, only rank 0 does, and the other ranks search for
    /// primes on its behalf.
    [[nodiscard]] Exit run(const std::function<Exit(const fsig::Searcher&)>& work) const;

    friend bool operator==(const SearchFlags&, const SearchFlags&) = default;
};

/// Reads N, and shows its size and its first and last digits. With `to_stderr`, it prints them on
/// standard error instead of standard output.
[[nodiscard]] fsig::Bytes read_and_show_modulus(const std::string& file, bool to_stderr);

}  // namespace cli
