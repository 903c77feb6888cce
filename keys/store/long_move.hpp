#pragma once

#include <chrono>

#include "fsig/raw.hpp"

namespace fsig::detail {

/// Moves `key` to `target`, and calls `save` there and at stops on the way. The stretches between
/// stops grow until one takes about `save_interval`. Progress is reported to `given`, counted in
/// periods. If `given` is empty, it is reported to the current `ProgressScope`, if there is one.
void move_in_stretches(SecretKey& key, Period target, std::chrono::milliseconds save_interval,
                       const Progress& given, const std::function<void()>& save);

}  // namespace fsig::detail
