#pragma once

#include "capi/guard.hpp"
#include "fsig/keygen.hpp"
#include "fsig/sequencer.hpp"
#include "fsig/signer.hpp"
#include "fsig/verifier.hpp"

namespace fsig::capi {

struct Options {
    bool allow_weak = false;
    Overwrite overwrite = Overwrite::no;
    bool double_check = false;
    Progress progress;
    std::optional<std::filesystem::path> checkpoint;
    KeySettings key;
    Labels labels;
    std::optional<Moment> before;
    std::vector<Revocation> revocations;
};

/// The defaults, for NULL.
[[nodiscard]] const Options& options_of(const fsig_options* options);

[[nodiscard]] inline Digest digest_of(const fsig_digest* data) {
    return std::to_array(given(data, "data")->bytes);
}

inline void give(const Digest& digest, fsig_digest* out) {
    std::ranges::copy(digest, given(out, "out")->bytes);
}

}  // namespace fsig::capi

struct fsig_options : fsig::capi::Handle<fsig::capi::Options, 0xf5190001> {};
struct fsig_parameters : fsig::capi::Handle<fsig::Parameters, 0xf5190002> {};
struct fsig_public_key : fsig::capi::Handle<fsig::PublicKey, 0xf5190003> {};
struct fsig_signer : fsig::capi::Handle<fsig::Signer, 0xf5190004> {};
struct fsig_signature : fsig::capi::Handle<fsig::Signature, 0xf5190005> {};
struct fsig_verifier : fsig::capi::Handle<fsig::Verifier, 0xf5190006> {};
struct fsig_sequencer : fsig::capi::Handle<fsig::Sequencer, 0xf5190007> {};
