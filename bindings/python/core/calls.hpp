#pragma once

#include "bindings/python/core/errors.hpp"

/// How a call into the library shares the interpreter. It releases the GIL, and takes it back now
/// and then to report progress and to notice Ctrl-C.
namespace fsig::python {

using Callback = std::optional<Hinted<"collections.abc.Callable[[str, int, int | None], object]">>;

/// Stands in for nanobind's, which lets a thread go on without the GIL while Python exits.
class HeldGil {
public:
    HeldGil() = default;
    HeldGil(const HeldGil&) = delete;
    HeldGil& operator=(const HeldGil&) = delete;
    ~HeldGil() { PyGILState_Release(state_); }

private:
    PyGILState_STATE state_ = PyGILState_Ensure();
};

/// Passes the library's reports on to Python. Taking the GIL may mean waiting for another thread,
/// so it passes on only some of them.
class Reporter {
public:
    explicit Reporter(const Callback& callback);
    void operator()(const ProgressReport& report);

private:
    using Clock = std::chrono::steady_clock;

    nb::handle callback_;
    Clock::time_point last_ = Clock::now();
    std::string stage_;
    bool stage_ended_ = false;
};

/// Runs `action` without the GIL, with its progress going to `callback`. An action that has
/// progress of its own to report may take a `Progress`.
template <class Action>
auto without_gil(const Callback& callback, Action action) {
    Reporter reporter(callback);
    const Progress progress = std::ref(reporter);
    const ProgressScope scope(progress);
    const nb::gil_scoped_release released;
    if constexpr (std::invocable<Action>) {
        return action();
    } else {
        return action(progress);
    }
}

/// Makes a Python function that calls `read` on a path, without the GIL.
template <class Read>
auto file_reader(Read read) {
    return [read](const Path& path) { return without_gil({}, [&] { return read(path); }); };
}

/// Calls `batch` on one slice of `items` after another, so that a long batch can be stopped.
template <class Item, class Batch>
auto in_slices(const std::vector<Item>& items, std::string_view stage, const Progress& progress,
               Batch batch) {
    constexpr std::size_t slice = 1024;
    decltype(batch(std::span(items))) results;
    for (std::size_t done = 0; done < items.size(); done += slice) {
        progress({stage, done, items.size()});
        auto more = batch(std::span(items).subspan(done, std::min(slice, items.size() - done)));
        std::ranges::move(more, std::back_inserter(results));
    }
    return results;
}

}  // namespace fsig::python
