#pragma once

#include "keys/agent/journal.hpp"
#include "keys/agent/wire.hpp"

namespace fsig::detail {

/// What an agent does with a request, apart from its socket. Threads may share one.
class AgentService {
public:
    AgentService(Signer signer, AgentOptions options)
        : options_(std::move(options)),
          signer_(std::move(signer), std::bind_front(&AgentService::log_change, this)) {}

    /// `client` names the asker in the log. It throws the error that the client should get.
    [[nodiscard]] wire::Reply answer(const wire::Request& request, const std::string& client);

    void log(const std::string& line) { journal_.write({line}); }
    void log_without_waiting(std::string line) { journal_.post(std::move(line)); }

private:
    [[nodiscard]] std::vector<wire::Signed> sign(const wire::SignRequest& request,
                                                 const std::string& client);
    void check_namespace(const std::string& name_space) const;
    void log_change(const KeyStatus& before, const KeyStatus& now);

    AgentOptions options_;
    Journal journal_{options_.log};
    RunningSigner signer_;  // last, since its thread uses the rest
};

}  // namespace fsig::detail
