#include "sequencer/setup/work/resumable.hpp"

#include <chrono>

#include "src/os/parallel.hpp"

namespace fsig::detail {

void Resumable::run(const Checkpoint* checkpoint, Checkpoint::Powers which,
                    std::string_view stage) {
    constexpr std::chrono::seconds time_between_saves{2};
    if (const auto saved = checkpoint == nullptr ? std::nullopt : checkpoint->load_powers(which))
        load(*saved);
    auto stored_at = std::chrono::steady_clock::now();
    const auto store = [&] {
        if (checkpoint != nullptr) checkpoint->store_powers(which, save());
        stored_at = std::chrono::steady_clock::now();
    };
    ProgressMeter meter(stage, left());
    while (left() > 0) {
        const std::uint64_t length = step();
        if (left() == 0 || std::chrono::steady_clock::now() - stored_at > time_between_saves)
            store();
        try {
            meter.add(length);
        } catch (...) {
            store();
            throw;
        }
    }
}

}  // namespace fsig::detail
