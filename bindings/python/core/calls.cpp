#include "bindings/python/core/calls.hpp"

namespace fsig::python {
namespace {

constexpr std::chrono::milliseconds report_interval{50};

}  // namespace

Reporter::Reporter(const Callback& callback) {
    if (!callback) return;
    callback_ = *callback;
    if (PyCallable_Check(callback_.ptr()) == 0) wrong_type("progress", "callable", callback_);
}

void Reporter::operator()(const ProgressReport& report) {
    const bool ended = report.total != 0 && report.done >= report.total;
    const bool is_news = callback_ && (report.stage != stage_ || ended != stage_ended_);
    const bool is_due = is_news || Clock::now() - last_ >= report_interval;
    // A wait may report only once, when a signal interrupts it.
    const bool is_wait = report.done == 0 && report.total == 0;
    if (!is_due && !is_wait) return;
    stage_ = report.stage;
    stage_ended_ = ended;

    const HeldGil acquired;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (!is_due) return;
    if (callback_)
        callback_(stage_, report.done, report.total != 0 ? nb::cast(report.total) : nb::none());
    last_ = Clock::now();
}

}  // namespace fsig::python
