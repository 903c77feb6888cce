#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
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
    static constexpr std::size_t max_waiting_entries = 1000;

    explicit Journal(Sink sink);
    Journal(const Journal&) = delete;
    Journal& operator=(const Journal&) = delete;
    ~Journal();

    /// Waits until these lines and all earlier ones have been passed on. Returns an error if the
    /// sink threw one for any of these, or once it has been blocked for `patience`.
    std::optional<Error> write(std::vector<std::string> lines);
    /// Returns at once. If too many lines are waiting, it only counts this one.
    void post(std::string line);

    /// Returns the error that a line would now get, as far as can be told. If the last line failed,
    /// it tries the sink again.
    [[nodiscard]] std::optional<Error> problem();

private:
    struct Entry {
        std::vector<std::string> lines;
        bool is_done = false;
        std::optional<Error> failure{};
    };

    void pass_on_entries();
    void add_or_count(std::vector<std::string> lines);
    [[nodiscard]] bool is_blocked() const;

    Sink sink_;  // only `thread_` calls it, so nobody else can be held up in it

    std::mutex mutex_;  // guards what follows
    std::condition_variable added_;
    std::condition_variable passed_on_;
    std::deque<std::shared_ptr<Entry>> waiting_;  // the first may be with the sink
    std::size_t left_out_ = 0;
    std::optional<Steady::time_point> writing_since_;
    bool last_line_failed_ = false;
    bool stopping_ = false;
    std::thread thread_;
};

}  // namespace fsig::detail
