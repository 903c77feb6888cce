#pragma once

#include <optional>

#include "fsig/parameters.hpp"

/// Decides which parameters may make a key.
///
/// Editing a parameter file takes no secret, and keys that are made from an edited file can give
/// their past periods away. So every call that makes a key file or a `Signer` from parameters first
/// calls `check_parameters`. The raw schemes, in fsig/raw.hpp, do not.
///
/// Warning: an audit cannot tell whose modulus the parameters hold. Only a fingerprint from their
///          publisher shows that they are the ones that you meant to use.
namespace fsig {

/// Runs the checks that need no audit.
/// Errors: `unsound` if the parameters do not have the fingerprint `expected`, or if they have the
///         domain of built-in parameters but are not those parameters.
FSIG_API void check_identity(const Parameters& parameters,
                             const std::optional<Digest>& expected = {});

/// Calls `check_identity`, and then returns at once if the parameters are built in, have the
/// fingerprint `expected`, or were made or audited by this user on this machine.
///
/// It audits any others, and notes the result in the state folder, so that this happens only once.
/// If `read_parameters` read them from FILE, the audit uses the proof in FILE.proof. It is a full
/// audit if there is no proof of these parameters there.
/// Errors: `unsound`; `unaudited` if the audit would take more than about a minute.
FSIG_API void check_parameters(const Parameters& parameters,
                               const std::optional<Digest>& expected = {});

}  // namespace fsig
