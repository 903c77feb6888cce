#pragma once

#include <mutex>

#include "signer/agent/journal.hpp"
#include "signer/agent/wire.hpp"

namespace fsig::detail {

/// Allows up to `per_minute` periods at once, and gives them back evenly over the next minute.
class PeriodAllowance {
public:
    using Clock = std::chrono::steady_clock;

    PeriodAllowance(std::uint32_t per_minute, Clock::time_point now)
        : per_minute_(per_minute), left_(per_minute), updated_(now) {}

    /// Errors: `key_in_use`, saying how long to wait; `too_large` if no wait would be enough.
    void take(std::size_t periods, Clock::time_point now);

private:
    double per_minute_;
    double left_;
    Clock::time_point updated_;
};

/// What an agent does with a request, apart from its socket. Threads may share one.
class AgentService {
public:
    AgentService(Signer signer, AgentOptions options);

    /// `client` names the asker in the log. It throws the error that the client should get.
    [[nodiscard]] wire::Reply answer(const wire::Request& request, const std::string& client);

    void log(const std::string& line) { journal_.write(line); }

private:
    [[nodiscard]] std::vector<wire::Signed> sign(const wire::SignRequest& request,
                                                 const std::string& client);
    void check_namespace(const std::string& name_space) const;
    void log_change(const KeyStatus& before, const KeyStatus& now);

    AgentOptions options_;
    Journal journal_{options_.log};
    std::mutex allowance_mutex_;
    PeriodAllowance allowance_;
    RunningSigner signer_;  // last, since its thread uses the rest
};

}  // namespace fsig::detail
