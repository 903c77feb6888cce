#include <unistd.h>

#include "bindings/python/core/arguments.hpp"
#include "bindings/python/core/classes.hpp"
#include "bindings/python/core/errors.hpp"
#include "bindings/python/core/parts.hpp"
#include "bindings/python/core/signing.hpp"

namespace fsig::python {
namespace {

/// A forked child has the running signer's memory but not its thread, so it must leave it alone.
class Running {
public:
    explicit Running(Signer signer) : signer_(std::make_unique<RunningSigner>(std::move(signer))) {}
    Running(Running&&) noexcept = default;
    ~Running() {
        // NOLINTNEXTLINE(bugprone-unused-return-value): it cannot be destroyed here
        if (process_ != getpid()) static_cast<void>(signer_.release());
    }

    RunningSigner& operator*() const { return *signer_; }
    RunningSigner* operator->() const { return signer_.get(); }

private:
    std::unique_ptr<RunningSigner> signer_;
    pid_t process_ = getpid();
};

using OpenRunning = Exclusive<Running>;
using OpenClient = Exclusive<AgentClient>;

/// An agent's `key_in_use` is no lock: it had no room for the request.
template <class Action>
auto ask(OpenClient& client, Action action, const Callback& callback = {}) {
    return client.use(
        [&](AgentClient& open) {
            try {
                return std::invoke(action, open);
            } catch (const Error& error) {
                if (error.code() != Errc::key_in_use) throw;
                throw NamedError("AgentBusy", error.code(), error.what());
            }
        },
        callback);
}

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
                std::optional<Running> running;
                signer.close_with([&](Signer taken) { running.emplace(std::move(taken)); });
                if (!running) fail_as_closed();
                new (self) OpenRunning(std::move(*running));
            },
            "signer"_a, "Takes the key out of `signer`, which is then closed.")
        .def_prop_ro("public_key",
                     [](OpenRunning& self) {
                         return self.use([](Running& signer) { return signer->public_key(); });
                     })
        .def_prop_ro("period",
                     [](OpenRunning& self) {
                         return self.use([](Running& signer) { return signer->status().period; });
                     })
        .def(
            "status",
            [](OpenRunning& self) {
                return self.use([](Running& signer) { return signer->status(); });
            },
            "Returns the key's period, and why it cannot sign if it cannot.");
    add_signing(
        bound,
        [](OpenRunning& self, const std::vector<Digest>& hashes, const Labels& labels,
           const Callback& callback) {
            return self.use([&](Running& signer) { return sign_all(*signer, hashes, labels); },
                            callback);
        },
        "Signs as `Signer.sign` does.", "Signs each item as `sign` does, but faster.");
}

void bind_agent_client(nb::module_& module) {
    auto bound = closable_class<OpenClient>(
        module, "AgentClient",
        R"(Signs through `fsig agent`, a process that holds a key and moves it on time.

The client connects when it has to, so it outlives a restart of the agent, and a fork.)",
        &OpenClient::close, "Closes the connection.");
    bound
        .def(
            "__init__",
            [](OpenClient* self, const Path& socket, const std::optional<PublicKey>& public_key,
               Seconds timeout) {
                const auto wait = milliseconds_of(timeout, "timeout");
                std::error_code no_folder;
                const Path whole = std::filesystem::absolute(socket, no_folder);
                new (self)
                    OpenClient(std::function([=] { return AgentClient(whole, public_key, wait); }));
            },
            "socket"_a, nb::kw_only(), "public_key"_a = nb::none(), "timeout"_a = 120.0,
            "The agent must hold `public_key`, or if that is None, the key that it names first.")
        .def_prop_ro("public_key",
                     [](OpenClient& self) { return ask(self, &AgentClient::public_key); })
        .def(
            "status", [](OpenClient& self) { return ask(self, &AgentClient::status); },
            "Asks the agent about itself and its key.");
    add_signing(
        bound,
        [](OpenClient& self, const std::vector<Digest>& hashes, const Labels& labels,
           const Callback& callback) {
            return ask(
                self, [&](AgentClient& client) { return sign_all(client, hashes, labels); },
                callback);
        },
        "Signs as `Signer.sign` does. Only a hash is sent, and the signature is verified here.",
        "Signs up to 256 items in one request.");
}

}  // namespace

void bind_servers(nb::module_& module) {
    bind_statuses(module);
    bind_running_signer(module);
    bind_agent_client(module);
}

}  // namespace fsig::python
