#include "bindings/c/handles.hpp"

using namespace fsig;
using namespace fsig::capi;

namespace {

void give_status(const KeyStatus& status, uint64_t* out) {
    *given(out, "out") = status.period.value;
    if (status.problem) throw Error(*status.problem);
}

}  // namespace

fsig_status fsig_running_signer_new(fsig_signer* signer, fsig_running_signer** out) {
    return guard_new(
        out, [&] { return std::make_unique<RunningSigner>(std::move(held(signer, "signer"))); });
}

fsig_status fsig_running_signer_public_key(const fsig_running_signer* signer,
                                           fsig_public_key** out) {
    return guard_new(out, [&] { return held(signer, "signer")->public_key(); });
}

fsig_status fsig_running_signer_period(const fsig_running_signer* signer, uint64_t* out) {
    return guard([&] { give_status(held(signer, "signer")->status(), out); });
}

fsig_status fsig_running_signer_sign(const fsig_running_signer* signer, const fsig_digest* data,
                                     size_t count, const fsig_options* options,
                                     fsig_signature** out) {
    return guard_new_many(out, count, [&] {
        const ProgressScope scope(options_of(options).progress);
        return held(signer, "signer")
            ->sign_many(digests_of(data, count), options_of(options).labels);
    });
}

void fsig_running_signer_free(fsig_running_signer* signer) {
    destroy(signer);
}

fsig_status fsig_agent_client_new(const char* socket, const fsig_public_key* expected,
                                  const fsig_options* options, fsig_agent_client** out) {
    return guard_new(out, [&] {
        const std::filesystem::path path = given(socket, "socket");
        std::optional<PublicKey> key;
        if (expected != nullptr) key = held(expected, "expected");
        const auto& timeout = options_of(options).timeout;
        return timeout ? AgentClient(path, key, *timeout) : AgentClient(path, key);
    });
}

fsig_status fsig_agent_client_public_key(fsig_agent_client* client, fsig_public_key** out) {
    return guard_new(out, [&] { return held(client, "client").public_key(); });
}

fsig_status fsig_agent_client_period(fsig_agent_client* client, uint64_t* out) {
    return guard([&] { give_status(held(client, "client").status().key, out); });
}

fsig_status fsig_agent_client_sign(fsig_agent_client* client, const fsig_digest* data, size_t count,
                                   const fsig_options* options, fsig_signature** out) {
    return guard_new_many(out, count, [&] {
        const ProgressScope scope(options_of(options).progress);
        return held(client, "client")
            .sign_many(digests_of(data, count), options_of(options).labels);
    });
}

void fsig_agent_client_free(fsig_agent_client* client) {
    destroy(client);
}
