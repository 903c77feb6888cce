#pragma once

/// All of fsig but `fsig/hazmat.hpp`.

#include "fsig/bytes.hpp"
#include "fsig/cardano.hpp"
#include "fsig/error.hpp"
#include "fsig/files.hpp"
#include "fsig/parameters.hpp"
#include "fsig/period.hpp"
#include "fsig/prime_hash.hpp"
#include "fsig/progress.hpp"
#include "fsig/public_key.hpp"
#include "fsig/raw.hpp"
#include "fsig/runtime.hpp"
#include "fsig/scheme.hpp"
#include "fsig/scheme_name.hpp"
#include "fsig/secret.hpp"
#include "fsig/sequencer.hpp"
#include "fsig/signature.hpp"
#include "fsig/signer.hpp"
#include "fsig/verifier.hpp"
