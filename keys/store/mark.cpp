#include "keys/store/mark.hpp"

#include "fsig/signer.hpp"

namespace fsig::detail {

Mark::Mark(const KeyHolder& key) : key_(key) {
    if (key.may_have_copies())
        record_.emplace(StateRecord::Kind::key_mark, key.public_key().fingerprint());
}

void Mark::compare(Period period, Period mark) const {
    if (period >= mark) return;
    const std::string problem = formatted(
        "{}: is an old copy: it is in period {}, but this key has already signed here and reached "
        "period {}",
        key_.name(), key_.period().value, mark.value);
    if (mark >= key_.public_key().scheme()->periods().end())
        throw Error(Errc::rolled_back, problem + ", the end of its life");
    if (key_.is_for_log()) {
        throw Error(Errc::rolled_back,
                    problem + ". Use the latest copy, or go on with a new key and a new log");
    }
    if (key_.public_key().is_keeper())
        throw Error(Errc::rolled_back,
                    problem + ". Publish onto the newest version of its keyring");
    throw OldCopy(
        formatted("{}. Use the latest copy, or move this one to period {}", problem, mark.value),
        key_.name(), mark);
}

void Mark::check(Period period) const {
    if (record_) compare(period, Period{record_->read()});
}

void Mark::guard(const std::function<void()>& sign) {
    if (!record_) return sign();
    StateRecord::Change change =
        with_context(key_.name(), [&] { return StateRecord::Change(*record_); });
    compare(key_.period(), Period{change.read()});
    sign();
    change.raise_to(key_.period().value);
}

void Mark::note_left(Period period) {
    if (!record_) return;
    with_context(key_.name(), [&] { StateRecord::Change(*record_).raise_to(period.value + 1); });
}

}  // namespace fsig::detail
