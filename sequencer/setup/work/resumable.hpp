#pragma once

#include "sequencer/setup/work/checkpoint.hpp"

namespace fsig::detail {

/// A long computation on public values. It runs in short steps, and can be saved to a setup or
/// audit checkpoint between any two of them.
class Resumable {
public:
    Resumable() = default;
    Resumable(const Resumable&) = delete;
    Resumable& operator=(const Resumable&) = delete;
    virtual ~Resumable() = default;

    /// Does all the work. Unless `checkpoint` is null, it goes on from the place saved there, and
    /// saves its place every 2 seconds, at the end, and when a `ProgressScope` stops it.
    void run(const Checkpoint* checkpoint, Checkpoint::Powers which, std::string_view stage);

private:
    [[nodiscard]] virtual std::uint64_t left() const = 0;
    /// Does one step, and returns the amount by which `left` fell.
    virtual std::uint64_t step() = 0;
    [[nodiscard]] virtual Bytes save() const = 0;
    /// Errors: `malformed`.
    virtual void load(ByteView saved) = 0;
};

}  // namespace fsig::detail
