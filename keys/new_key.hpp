#pragma once

#include "fsig/keygen.hpp"

/// The steps that a new key takes, whether it is to be in a file or only in memory.
namespace fsig::detail {

/// What new keys are made from.
struct KeySource {
    SchemePtr scheme;
    std::optional<Parameters> parameters;
};

/// Fails if the scheme that `options` name is weak, or if the settings do not suit it. Then it
/// calls `check_outputs`, and only then does the long work: it checks the parameters, or runs a
/// private setup if the scheme needs parameters and there are none.
[[nodiscard]] KeySource prepare_keys(const std::optional<Parameters>& parameters,
                                     const KeygenOptions& options,
                                     const std::function<void()>& check_outputs = {});

void warn_about_recovery_key(const KeySettings& settings);

/// Checks the parameters that a raw key's scheme was made from, if there are any.
void check_parameters_of(const SecretKey& key);

[[nodiscard]] PublicKey public_key_for(const SecretKey& key,
                                       const std::optional<Parameters>& parameters,
                                       const KeySettings& settings);

}  // namespace fsig::detail
