#pragma once

#include <chrono>
#include <optional>

#include "src/os/locked_file.hpp"

/// Losing a record from the state folder loses only a check. So nothing here fails if the folder is
/// missing, damaged or read-only: a record then reads as 0, or is not written.
namespace fsig::detail {

/// A number in the state folder that only ever grows. It belongs to one key, one set of
/// parameters or one keyring, and starts as 0. A keyring's record keeps a hash with it.
/// docs/format.md gives its file's format.
class StateRecord {
public:
    enum class Kind { key_mark, known_parameters, keyring };

    struct Value {
        std::uint64_t number = 0;
        Digest hash{};

        auto operator<=>(const Value&) const = default;
    };

    /// Finds the state folder from the environment, and touches no file.
    StateRecord(Kind kind, const Digest& fingerprint);

    /// Takes no lock, and creates nothing.
    [[nodiscard]] std::uint64_t read() const { return value().number; }
    [[nodiscard]] Value value() const;
    [[nodiscard]] Path path() const { return path_.value_or(""); }

    /// Keeps every other `Change` of the same record waiting, in any process.
    class Change {
    public:
        /// Errors: `key_in_use` if another has lasted for `wait`.
        explicit Change(StateRecord& record,
                        std::chrono::milliseconds wait = std::chrono::seconds(5));

        [[nodiscard]] std::uint64_t read() const { return value().number; }
        [[nodiscard]] Value value() const;
        /// Makes the number at least `value`, durably. A crash leaves the old number or the new.
        void raise_to(std::uint64_t value, const Digest& hash = {});

    private:
        StateRecord& record_;
        std::optional<LockedFile> file_;
    };

private:
    using Slots = std::array<Value, 2>;

    [[nodiscard]] Bytes encode(const Value& value) const;
    [[nodiscard]] Slots slots_of(const File& file) const;
    [[nodiscard]] std::optional<File> open(int flags) const;

    Kind kind_;
    Digest fingerprint_;
    std::optional<Path> path_;
    std::uint64_t synced_ = 0;  // the most that this object has seen reach the disk
};

}  // namespace fsig::detail
