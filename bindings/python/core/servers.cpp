#include "bindings/python/core/arguments.hpp"
#include "bindings/python/core/classes.hpp"
#include "bindings/python/core/errors.hpp"
#include "bindings/python/core/parts.hpp"
#include "bindings/python/core/signing.hpp"

namespace fsig::python {
namespace {

using OpenRunning = Exclusive<RunningSigner>;
using OpenClient = Exclusive<AgentClient>;

void bind_statuses(nb::module_& module) {
    record_class<KeyStatus>(module, "KeyStatus", "Where a key stands, and whether it can sign.")
        .def_ro("period", &KeyStatus::period)
        .def_ro("unprotected", &KeyStatus::unprotected,
                "Whether signatures from this period still lack forward security.")
        .def_prop_ro(
            "problem", [](const KeyStatus& self) -> Hinted<"fsig.exceptions.Error | None"> {
                return {self.problem ? exception_for(*self.problem) : nb::none()};
            },
            "What signing would raise now, if anything.");
    record_class<AgentStatus>(module, "AgentStatus", "What an agent says about itself.")
        .def_ro("public_key", &AgentStatus::public_key)
        .def_ro("key", &AgentStatus::key)
        .def_ro("namespaces", &AgentStatus::namespaces,
                "The only namespaces that it signs for. It is empty if all are allowed.")
        .def_ro("periods_per_minute", &AgentStatus::periods_per_minute,
                "The rate of the key's pace, rounded up. It is 0 for a clock-bound or manual key.");
}

void bind_running_signer(nb::module_& module) {
    auto bound = closable_class<OpenRunning>(
        module, "RunningSigner",
        R"(A signer for a program that runs for long. Its own thread moves the key as each period ends.

For a key that is not bound to the clock, the thread makes the moves that the pace has put off.)",
        &OpenRunning::close, "Stops the thread, and wipes the secret from memory.");
    bound
        .def(
            "__init__",
            [](OpenRunning* self, Exclusive<Signer>& signer) {
                // This move can be stopped with no loss. The running signer's status has any error.
                signer.use([](Signer& own) {
                    try {
                        own.catch_up();
                    } catch (const Error& error) {
                        if (error.code() == Errc::storage) throw;
                    }
                });
                std::optional<RunningSigner> running;
                signer.close_with([&](Signer taken) { running.emplace(std::move(taken)); });
                if (!running) fail_as_closed();
                new (self) OpenRunning(std::move(*running));
            },
            "signer"_a, "Takes the key out of `signer`, which is then closed.")
        .def(
            "status", [](OpenRunning& self) { return self.use(&RunningSigner::status); },
            "Returns the key's period, and why it cannot sign if it cannot.");
    add_signing(bound);
}

void bind_agent_client(nb::module_& module) {
    auto bound = closable_class<OpenClient>(
        module, "AgentClient",
        R"(Signs through `fsig agent`, a process that holds a key and moves it on time.

Only hashes are sent, and each signature is verified here. The client connects when it has to,
so it outlives a restart of the agent, and a fork.)",
        &OpenClient::close, "Closes the connection.");
    bound
        .def(
            "__init__",
            [](OpenClient* self, const Path& socket, const std::optional<PublicKey>& public_key,
               Seconds timeout) {
                const auto wait = milliseconds_of(timeout, "timeout");
                const Path whole = AgentClient(socket).socket();
                new (self)
                    OpenClient(std::function([=] { return AgentClient(whole, public_key, wait); }));
            },
            "socket"_a, nb::kw_only(), "public_key"_a = nb::none(), "timeout"_a = 120.0,
            "The agent must hold `public_key`, or if that is None, the key that it names first.")
        .def(
            "status", [](OpenClient& self) { return use_signer(self, &AgentClient::status); },
            "Asks the agent about itself and its key.");
    add_signing(bound);
}

}  // namespace

void bind_servers(nb::module_& module) {
    bind_statuses(module);
    bind_running_signer(module);
    bind_agent_client(module);
}

}  // namespace fsig::python
