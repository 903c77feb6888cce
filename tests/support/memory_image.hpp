#pragma once

#include <filesystem>
#include <set>

#include "src/arith/integer.hpp"

namespace test {

/// Writes out every page that this process can write and that is not all zeros: its heap with the
/// blocks that it has freed, its stacks and its secret memory. This thread's registers are put on
/// its stack first.
void dump_memory(const std::filesystem::path& path);

/// Secrets to look for. Any 8 bytes of one will do, or one or two of its digits.
class Needles {
public:
    /// As they are, reversed, and in base64.
    void add_bytes(const std::string& name, fsig::ByteView bytes);

    /// Its low `bits`: as bytes, as limbs, and as the digits of every back end's lanes.
    void add_number(const std::string& name, const mpz_class& number, std::size_t bits);

    /// That, and its Montgomery forms on every back end.
    void add_residue(const std::string& name, const mpz_class& number, const mpz_class& modulus);

    /// Those in a file from `dump_memory`, each as "name, form".
    [[nodiscard]] std::set<std::string> found_in(const std::filesystem::path& path) const;

private:
    void add(std::uint64_t word, const std::string& label);

    std::vector<std::string> labels_;
    std::vector<std::pair<std::uint64_t, std::size_t>> words_;  // each with its label
    std::vector<std::uint8_t> filter_ = std::vector<std::uint8_t>(1 << 22);
};

}  // namespace test
