#include "sequencer/engine/index_set.hpp"

#include <algorithm>

namespace fsig::detail {

IndexSet::IndexSet(std::uint64_t first, std::uint64_t count) {
    if (count != 0) runs_.push_back({first, first + count});
}

std::uint64_t IndexSet::size() const {
    std::uint64_t total = 0;
    for (const Run& run : runs_) total += run.end - run.first;
    return total;
}

bool IndexSet::includes(const IndexSet& other) const {
    return std::ranges::all_of(other.runs_, [this](const Run& inner) {
        return std::ranges::any_of(runs_, [&](const Run& outer) {
            return outer.first <= inner.first && inner.end <= outer.end;
        });
    });
}

void IndexSet::add(const IndexSet& other) {
    runs_.insert(runs_.end(), other.runs_.begin(), other.runs_.end());
    std::ranges::sort(runs_, {}, &Run::first);
    std::size_t kept = 0;
    for (const Run run : runs_) {
        if (kept != 0 && run.first <= runs_[kept - 1].end) {
            runs_[kept - 1].end = std::max(runs_[kept - 1].end, run.end);
        } else {
            runs_[kept++] = run;
        }
    }
    runs_.resize(kept);
}

IndexSet IndexSet::without(const IndexSet& other) const {
    IndexSet rest;
    for (Run run : runs_) {
        for (const Run& hole : other.runs_) {
            if (hole.end <= run.first || run.end <= hole.first) continue;
            if (run.first < hole.first) rest.runs_.push_back({run.first, hole.first});
            run.first = hole.end;
        }
        if (run.first < run.end) rest.runs_.push_back(run);
    }
    return rest;
}

void IndexSet::take_lowest(std::uint64_t count, std::vector<std::uint64_t>& out) {
    for (; count > 0; --count) {
        Run& lowest = runs_.front();
        out.push_back(lowest.first++);
        if (lowest.first == lowest.end) runs_.erase(runs_.begin());
    }
}

}  // namespace fsig::detail
