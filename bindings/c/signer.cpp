#include "bindings/c/handles.hpp"

using namespace fsig;
using namespace fsig::capi;

namespace {

Signer& own_signer(fsig_signer* signer) {
    if (auto* own = dynamic_cast<Signer*>(held(signer, "signer").get())) return *own;
    detail::fail(Errc::wrong_use, "a running signer or an agent's client can only sign");
}

}  // namespace

fsig_status fsig_signer_open(const char* secret_file, const fsig_options* options,
                             fsig_signer** out) {
    return guard_new(out, [&] {
        return std::make_unique<Signer>(
            Signer::open(given(secret_file, "secret_file"), options_of(options).signer()));
    });
}

fsig_status fsig_running_signer_new(fsig_signer* signer, fsig_signer** out) {
    return guard_new(
        out, [&] { return std::make_unique<RunningSigner>(std::move(own_signer(signer))); });
}

fsig_status fsig_agent_client_new(const char* socket, const fsig_public_key* expected,
                                  const fsig_options* options, fsig_signer** out) {
    return guard_new(out, [&] {
        return std::make_unique<AgentClient>(
            given(socket, "socket"), held_or_none(expected, "expected"),
            options_of(options).timeout.value_or(AgentClient::default_timeout));
    });
}

fsig_status fsig_signer_check(const fsig_signer* signer) {
    return guard([&] { held(signer, "signer")->check_signable(1); });
}

fsig_status fsig_signer_public_key(const fsig_signer* signer, fsig_public_key** out) {
    return guard_new(out, [&] { return held(signer, "signer")->public_key(); });
}

fsig_status fsig_signer_period(const fsig_signer* signer, uint64_t* out) {
    return guard([&] { *given(out, "out") = held(signer, "signer")->period().value; });
}

fsig_status fsig_signer_unprotected(const fsig_signer* signer, int* out) {
    return guard([&] { *given(out, "out") = held(signer, "signer")->unprotected() ? 1 : 0; });
}

fsig_status fsig_signer_set_manual(fsig_signer* signer, int manual) {
    return guard([&] { own_signer(signer).set_manual(manual != 0); });
}

fsig_status fsig_signer_set_pace(fsig_signer* signer, uint32_t periods_per_minute) {
    return guard([&] { own_signer(signer).set_periods_per_minute(periods_per_minute); });
}

fsig_status fsig_signer_close(fsig_signer* signer) {
    return guard([&] { own_signer(signer).close(); });
}

fsig_status fsig_sign(fsig_signer* signer, const fsig_digest* data, const fsig_options* options,
                      fsig_signature** out) {
    return guard_new(out, options, [&](const Options& chosen) {
        return held(signer, "signer")->sign(digest_of(data), chosen.labels);
    });
}

fsig_status fsig_sign_many(fsig_signer* signer, const fsig_digest* data, size_t count,
                           const fsig_options* options, fsig_signature** out) {
    if (out != nullptr) std::fill_n(out, count, nullptr);
    return guard(options, [&](const Options& chosen) {
        const auto targets = array_of(out, count, "out");
        const auto digests =
            converted(array_of(data, count, "data"), [](auto& one) { return digest_of(&one); });
        auto signatures = held(signer, "signer")->sign_many(digests, chosen.labels);
        auto made = converted(std::span(signatures), handle_for<fsig_signature, Signature>);
        for (std::size_t i = 0; i < count; ++i) targets[i] = made[i].release();
    });
}

fsig_status fsig_revoke(fsig_signer* signer, const fsig_public_key* revoked, uint64_t cutoff,
                        const fsig_public_key* successor, const fsig_options* options,
                        fsig_revocation** out) {
    return guard_new(out, [&] {
        RevokeOptions more{.comment = options_of(options).labels.comment};
        if (successor != nullptr) more.successor = held(successor, "successor").fingerprint();
        return own_signer(signer).revoke(held(revoked, "revoked"), Period{cutoff}, more);
    });
}

fsig_status fsig_update(fsig_signer* signer) {
    return guard([&] { own_signer(signer).update(); });
}

fsig_status fsig_advance_to(fsig_signer* signer, uint64_t period, const fsig_options* options) {
    return guard(options, [&](const Options& chosen) {
        own_signer(signer).advance_to(Period{period}, chosen.confirmed);
    });
}

fsig_status fsig_erase(fsig_signer* signer) {
    return guard([&] { own_signer(signer).erase(); });
}

fsig_status fsig_change_ratchet(fsig_signer* signer, const char* place,
                                const fsig_options* options) {
    return guard(options, [&](const Options& chosen) {
        own_signer(signer).set_ratchet(path_or_none(place), chosen.key.warn);
    });
}

fsig_status fsig_change_passphrase(fsig_signer* signer, const void* passphrase, size_t size) {
    return guard([&] { own_signer(signer).set_passphrase(passphrase_of(passphrase, size)); });
}
