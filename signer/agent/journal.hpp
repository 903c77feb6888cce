#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace fsig::detail {

/// Passes an agent's log lines to a sink, one at a time and in order. Threads may share one.
///
/// The sink may block, as a full pipe or a paused terminal does. A signature should then wait, so
/// that none is released unrecorded, but the key must go on erasing its old periods.
class Journal {
public:
    using Sink = std::function<void(const std::string& line)>;
    static constexpr std::size_t max_waiting_lines = 1000;

    explicit Journal(Sink sink);
    Journal(const Journal&) = delete;
    Journal& operator=(const Journal&) = delete;
    ~Journal();

    /// Returns once the sink has taken this line and all earlier ones.
    void write(const std::string& line);
    /// Returns at once. If too many lines are waiting, it only counts this one.
    void post(std::string line);

private:
    void write_posted();

    std::mutex sink_mutex_;
    Sink sink_;

    std::mutex posted_mutex_;  // guards what follows
    std::condition_variable changed_;
    std::vector<std::string> posted_;
    std::size_t left_out_ = 0;
    bool stopping_ = false;
    std::thread thread_;
};

}  // namespace fsig::detail
