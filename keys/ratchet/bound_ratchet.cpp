#include "keys/ratchet/bound_ratchet.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "keys/ratchet/stores.hpp"
#include "src/fail.hpp"
#include "src/secret/scrub.hpp"

namespace fsig::detail {
namespace {

/// A TPM that is busy or away for a while must not stop a signer. One that has stopped for good
/// must not pass for protection.
constexpr std::chrono::days longest_time_without_steps{1};

}  // namespace

BoundRatchet::BoundRatchet(const RatchetLink& link, const Path& key_file, Clock clock)
    : Ratchet(store_of(link), "store"),
      tag_(link.tag.value()),
      key_file_(absolute_path(key_file)),
      clock_(std::move(clock)) {
    const Path unfinished = Path(path()) += KeyFile::temporary_suffix;
    std::error_code error;
    const bool is_there = exists(path(), error);
    if (error == std::errc::permission_denied ||
        (is_there && faccessat(AT_FDCWD, path().c_str(), R_OK, AT_EACCESS) != 0)) {
        fail(Errc::storage,
             "is bound to the TPM for another user, whose store is {}. To hand the key over, that "
             "user must run `fsig ratchet --remove`",
             path().string());
    }
    if (!is_there && name_is_taken(unfinished)) {
        fail(Errc::storage, "a change of its store was cut off; run: mv {} {}",
             shell_word(unfinished), shell_word(path()));
    }
    if (!is_there && !error) {
        fail(Errc::storage,
             "is bound to a TPM, and its store, {}, is not here. If the key comes from another "
             "machine, run `fsig ratchet --remove` there, and copy it again. If the state folder "
             "has moved, set XDG_STATE_HOME",
             path().string());
    }
    Store store = with_context("is bound to a TPM", [&] { return Store(path(), memory_, clock_); });
    set_latest(entry_in(store).value);
    store.keep_up();
}

const StoreEntry& BoundRatchet::entry_in(const Store& store) const {
    if (const StoreEntry* const entry = store.find(tag_)) return *entry;
    fail(Errc::rolled_back,
         "this is an old copy: its ratchet is no longer in the store, {}, because the key has "
         "since been replaced, dropped or given another ratchet",
         path().string());
}

void BoundRatchet::settle(const RatchetValue& value, Step step) {
    Store store(path(), memory_, clock_);
    const StoreEntry& old = entry_in(store);
    // An entry that is behind ours comes from a restored store, and can be brought up to date.
    if (old.value.position != latest().position &&
        old.value.position.counter >= latest().position.counter)
        fail(Errc::rolled_back, "another copy of the key has changed, and only that one opens now");
    // Only looking at a copy of the key must not make the entry that copy's.
    if (old.value.position != value.position ||
        (old.key_file != key_file_ && !is_in_use(old) && !Store::is_copy(path(), store.contents())))
        store.put({old.key, tag_, key_file_, old.bound, old.was_unbound, value.copy()});
    set_latest(value);
    store.keep_up(step);
}

void BoundRatchet::check_can_change(Step step) {
    const auto has_failed_too_long = [&](const StoreContents& contents) {
        return step == Step::ordinary && !contents.problem.empty() &&
               now(clock_) - contents.failing_since > longest_time_without_steps;
    };
    const StoreContents seen = Store::peek(path());
    Store::check_is_no_copy(path(), seen);
    if (!has_failed_too_long(seen)) return;
    Store store(path(), memory_, clock_);
    store.keep_up();
    if (!has_failed_too_long(store.contents())) return;
    throw Error(Errc::storage, status_of_store(path(), store.contents()).problem.value() +
                                   ". Mend that, or free the key with `fsig ratchet --remove`");
}

void BoundRatchet::keep_up() try {
    const Time time = now(clock_);
    if (std::exchange(looked_, time) == time) return;
    const ScrubOnExit scrub;
    const StoreContents contents = Store::peek(path());
    // Another process has made a step, and this secret would still open older copies of the store.
    if (contents.generation != memory_.generation) memory_.secret = {};
    if (Store::is_due(contents, time, Step::ordinary) && !memory_.is_resting(time))
        Store(path(), memory_, clock_).keep_up();
} catch (const Error&) {
    memory_.failed = looked_;  // The next change of the key reports it.
}

}  // namespace fsig::detail
