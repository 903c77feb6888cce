#pragma once

/// Includes fsig's whole C++ API, except for `fsig/hazmat.hpp`. docs/library.md is the guide.
///
/// To sign and verify, start with `fsig/keygen.hpp`, `fsig/signer.hpp` and `fsig/verifier.hpp`.

#include "fsig/builtin.hpp"
#include "fsig/bytes.hpp"
#include "fsig/cardano.hpp"
#include "fsig/error.hpp"
#include "fsig/files.hpp"
#include "fsig/keygen.hpp"
#include "fsig/log.hpp"
#include "fsig/parameters.hpp"
#include "fsig/passphrase.hpp"
#include "fsig/period.hpp"
#include "fsig/prime_hash.hpp"
#include "fsig/progress.hpp"
#include "fsig/proof.hpp"
#include "fsig/public_key.hpp"
#include "fsig/raw.hpp"
#include "fsig/revocation.hpp"
#include "fsig/runtime.hpp"
#include "fsig/scheme.hpp"
#include "fsig/scheme_name.hpp"
#include "fsig/secret.hpp"
#include "fsig/sequencer.hpp"
#include "fsig/setup.hpp"
#include "fsig/signature.hpp"
#include "fsig/signer.hpp"
#include "fsig/time.hpp"
#include "fsig/verifier.hpp"
