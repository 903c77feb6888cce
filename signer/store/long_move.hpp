#pragma once

#include <chrono>

#include "fsig/raw.hpp"

namespace fsig::detail {

/// Moves `key` to `target`, calling `save` there and at stops on the way. The stretches between
/// grow until one takes about `save_interval`. `given` counts periods. If it is empty, any
/// `ProgressScope` hears instead.
void move_in_stretches(SecretKey& key, Period target, std::chrono::milliseconds save_interval,
                       const Progress& given, const std::function<void()>& save);

}  // namespace fsig::detail
