#include "bindings/python/core/parts.hpp"
#include "keys/store/helpers.hpp"

namespace fsig::python {
namespace {

using OpenSigner = Exclusive<Signer>;
using OpenRunning = Exclusive<RunningSigner>;
using OpenClient = Exclusive<AgentClient>;

/// Like `Exclusive::use`. An agent's `key_in_use` is no lock: it had no room for the request.
template <class T, class Action>
auto use_signer(Exclusive<T>& self, Action action, const Callback& callback = {}) {
    return self.use(
        [&](T& signer) {
            try {
                return std::invoke(action, signer);
            } catch (const Error& error) {
                if (!std::is_same_v<T, AgentClient> || error.code() != Errc::key_in_use) throw;
                throw NamedError("AgentBusy", error.code(), error.what());
            }
        },
        callback);
}

template <class T>
std::vector<Signature> sign_and_warn(Exclusive<T>& self, const std::vector<Digest>& hashes,
                                     const Labels& labels, const Callback& callback) {
    std::string warning;
    const auto sign = [&](AnySigner& signer) {
        std::vector<Signature> made = signer.sign_many(hashes, labels);
        if (!made.empty() && stays_in_last_period(signer.public_key(), made.back().period))
            warning = describe_exposure(signer.public_key(), made.back().period);
        return made;
    };
    std::vector<Signature> signatures = use_signer(self, sign, callback);
    if (warning.empty()) return signatures;
    const nb::object category = nb::module_::import_("fsig.exceptions").attr("UnprotectedWarning");
    if (PyErr_WarnEx(category.ptr(), warning.c_str(), 1) != 0) throw nb::python_error();
    return signatures;
}

/// Gives one of the three kinds of signer what `AnySigner` has, so that a program can use any.
template <class T>
void add_signing(nb::class_<Exclusive<T>>& bound) {
    using Self = Exclusive<T>;
    bound.def_prop_ro("public_key", [](Self& self) { return use_signer(self, &T::public_key); })
        .def_prop_ro(
            "period", [](Self& self) { return use_signer(self, &T::period); },
            "The earliest period that the key can still sign in.")
        .def_prop_ro(
            "unprotected", [](Self& self) { return use_signer(self, &T::unprotected); },
            "Whether the key has signed in the period that it is still in.")
        .def(
            "sign",
            [](Self& self, const Data& data, const std::string& name_space,
               const std::string& comment, const Callback& callback) {
                return Signature(std::move(
                    sign_and_warn(self, {hash_of(data, callback)}, {name_space, comment}, callback)
                        .front()));
            },
            "data"_a, nb::kw_only(), "namespace"_a = "", "comment"_a = "",
            "progress"_a = nb::none(),
            R"(Signs bytes, the file at a Path, the rest of an open binary file, or a Prehashed.

A verifier accepts only the `namespace` that it expects. A key that is bound to the clock first
moves to the clock's period. Any other key moves to its next period as it signs, unless it is manual,
in its last period or past its pace. A key that signs only once in a period waits for its pace.)")
        .def(
            "sign_many",
            [](Self& self, const ManyData& items, const std::string& name_space,
               const std::string& comment, const Callback& callback) {
                return sign_and_warn(self, hashes_of(items, callback), {name_space, comment},
                                     callback);
            },
            "items"_a, nb::kw_only(), "namespace"_a = "", "comment"_a = "",
            "progress"_a = nb::none(),
            "Signs each item as `sign` does, but faster, and all in one period if it can.");
}

OpenSigner open_signer(const Path& secret_file, const AnyPassphrase& passphrase,
                       const std::optional<Path>& ratchet, Seconds lock_wait,
                       const Callback& callback) {
    const SignerOptions options = signer_options(passphrase, ratchet, lock_wait);
    return OpenSigner(without_gil(callback, [&] { return Signer::open(secret_file, options); }));
}

void close_signer(OpenSigner& self) {
    self.close_with([](Signer signer) { signer.close(); });
}

/// The properties that say when the key moves.
void bind_pace(nb::class_<OpenSigner>& bound) {
    bound
        .def_prop_rw(
            "manual", OpenSigner::method(&Signer::manual),
            [](OpenSigner& self, bool manual) {
                self.use([&](Signer& signer) { signer.set_manual(manual); });
            },
            "Whether the key moves only when it is told to. The key's file keeps this.")
        .def_prop_ro(
            "periods_per_minute", OpenSigner::method(&Signer::periods_per_minute),
            "The rate at which the pace allows moves. It is 0 for a clock-bound or manual key.")
        .def(
            "set_pace",
            [](OpenSigner& self, const Integer& periods_per_minute) {
                const unsigned rate = small_count_of(periods_per_minute, "periods_per_minute");
                self.use([&](Signer& signer) { signer.set_periods_per_minute(rate); });
            },
            "periods_per_minute"_a,
            "Sets the rate of the pace by hand, until the signer is closed.");
}

void bind_moves(nb::class_<OpenSigner>& bound) {
    bound.def(
        "update",
        [](OpenSigner& self, bool confirm, const Callback& callback) {
            return self.use(
                [&](Signer& signer) {
                    signer.update(Confirmed{confirm});
                    return signer.period();
                },
                callback);
        },
        nb::kw_only(), "confirm"_a = false, "progress"_a = nb::none(),
        R"(Moves the key on, erases its ability to sign for earlier periods, and returns its period.

A key that is bound to the clock moves to the clock's period, and any other key to its next period.
TooFar means that the clock may be wrong. If it is right, give `confirm=True`.)");

    bound.def(
        "advance_to",
        [](OpenSigner& self, const PeriodOrTime& target, bool confirm, const Callback& callback) {
            const Moment moment = moment_of(target, "target");
            return self.use(
                [&](Signer& signer) {
                    signer.advance_to(signer.public_key().period_of(moment), Confirmed{confirm});
                    return signer.period();
                },
                callback);
        },
        "target"_a, nb::kw_only(), "confirm"_a = false, "progress"_a = nb::none(),
        R"(Moves the key to a period, or to the period of a time, and returns that period.

This cannot be undone, so a long move raises TooFar unless you `confirm` it.)");
    bound.def("erase", OpenSigner::method(&Signer::erase),
              "Ends the key's life: it erases the whole secret, for good.");

    bound.def(
        "revoke",
        [](OpenSigner& self, const PublicKey& revoked, const PeriodOrTime& cutoff,
           const std::optional<PublicKey>& successor, const std::string& comment) {
            const Period period = revoked.period_of(moment_of(cutoff, "cutoff"));
            RevokeOptions options{.comment = comment};
            if (successor) options.successor = successor->fingerprint();
            return self.use(
                [&](Signer& signer) { return signer.revoke(revoked, period, options); });
        },
        "revoked"_a, nb::kw_only(), "cutoff"_a, "successor"_a = nb::none(), "comment"_a = "",
        R"(Signs a statement that `revoked` is to be trusted only for periods before `cutoff`.

A key can revoke itself from its current period or a later one. Its recovery key can give any
cutoff, and can name a `successor`.)");
}

void bind_signer(nb::module_& module) {
    auto bound = closable_class<OpenSigner>(
        module, "Signer",
        R"(Signs with a secret key. Use it in a `with` statement, since it locks the key's file.

A call that changes the key returns only once the new state is on disk. After a burst of up to 1,000
moves, the key keeps to a pace at which it lasts ten years, and calls share a period. An idle signer
stays in its period, so a program that runs for long should hand it to a RunningSigner.)",
        &close_signer,
        "Makes any move that the pace has put off, wipes the secret, and unlocks the file.");
    bound
        .def_static("open", &open_signer, "secret_file"_a, nb::kw_only(),
                    "passphrase"_a = nb::none(), "ratchet"_a = nb::none(),
                    "lock_wait"_a = Seconds(SignerOptions{}.lock_wait).count(),
                    "progress"_a = nb::none(),
                    "Opens and locks a key's file. Give `ratchet` only if that file has moved.")
        .def(
            "set_passphrase",
            [](OpenSigner& self, const AnyPassphrase& passphrase) {
                const std::optional<Passphrase> chosen = passphrase_of(passphrase);
                self.use([&](Signer& signer) { signer.set_passphrase(chosen); });
            },
            "passphrase"_a.none(), "Encrypts the key's file under a new passphrase, or under none.")
        .def(
            "set_ratchet",
            [](OpenSigner& self, const std::optional<Path>& place) {
                std::optional<std::string> warning;
                self.use([&](Signer& signer) {
                    signer.set_ratchet(place, [&](const std::string& text) { warning = text; });
                });
                warn_of(warning);
            },
            "place"_a.none(),
            "Erases the key's ratchet, and gives it one in 'tpm', in a new file at this path, or "
            "none.");
    add_signing(bound);
    bind_pace(bound);
    bind_moves(bound);
}

void bind_statuses(nb::module_& module) {
    record_class<KeyStatus>(module, "KeyStatus", "Where a key stands, and whether it can sign.")
        .def_ro("period", &KeyStatus::period)
        .def_ro("unprotected", &KeyStatus::unprotected,
                "Whether signatures from this period still lack forward security.")
        .def_prop_ro(
            "problem",
            [](const KeyStatus& self) {
                return nb::borrow<Hinted<"fsig.exceptions.Error | None">>(
                    self.problem ? exception_for(*self.problem) : nb::none());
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
            [](OpenRunning* self, OpenSigner& signer) {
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
        .def("status", OpenRunning::method(&RunningSigner::status),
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

void bind_signers(nb::module_& module) {
    bind_signer(module);
    bind_statuses(module);
    bind_running_signer(module);
    bind_agent_client(module);
}

}  // namespace fsig::python
