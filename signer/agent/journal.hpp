#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "fsig/error.hpp"

namespace fsig::detail {

/// Passes an agent's log lines to a sink, one at a time and in order. Threads may share one.
///
/// The sink may fail, or block as a full pipe or a paused terminal does. No signature may then be
/// released unrecorded, but the key must go on erasing its old periods.
class Journal {
public:
    using Sink = std::function<void(const std::string& line)>;
    using Steady = std::chrono::steady_clock;
    static constexpr std::chrono::seconds patience{5};
    static constexpr std::size_t max_waiting_lines = 1000;

    explicit Journal(Sink sink);
    Journal(const Journal&) = delete;
    Journal& operator=(const Journal&) = delete;
    ~Journal();

    /// Passes on all earlier lines, and then this one. Returns the sink's error, if it threw one.
    std::optional<Error> write(const std::string& line);
    /// Returns at once. If too many lines are waiting, it only counts this one.
    void post(std::string line);

    /// Returns an error if the last line failed, or if one has been blocked for `patience`.
    [[nodiscard]] std::optional<Error> problem(Steady::time_point now = Steady::now()) const;

private:
    void write_posted();
    std::optional<Error> pass_on(const std::string& line);

    std::mutex sink_mutex_;
    Sink sink_;

    mutable std::mutex mutex_;  // guards what follows
    std::condition_variable changed_;
    std::vector<std::string> posted_;
    std::size_t left_out_ = 0;
    std::optional<Steady::time_point> writing_since_;
    std::optional<Error> failure_;
    bool stopping_ = false;
    std::thread thread_;
};

}  // namespace fsig::detail
