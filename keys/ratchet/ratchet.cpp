#include "keys/ratchet/ratchet.hpp"

#include <fcntl.h>

#include "keys/ratchet/bound_ratchet.hpp"
#include "keys/ratchet/ratchet_file.hpp"
#include "keys/ratchet/stores.hpp"
#include "src/fail.hpp"
#include "src/secret/random.hpp"
#include "src/secret/scrub.hpp"

namespace fsig {

using namespace detail;

namespace {

/// A store that is gone, or that can never open again, has nothing left to erase.
void drop_if(const RatchetLink& link, const Warn& warn,
             const std::function<bool(const StoreEntry&)>& is_doomed) try {
    if (!status_of(store_of(link))) return;
    StoreMemory memory;
    Store store(store_of(link), memory);
    const StoreEntry* const entry = store.find(link.tag.value());
    if (entry != nullptr && is_doomed(*entry)) drop_entry(store, *link.tag, warn);
} catch (const Error& error) {
    if (error.code() != Errc::rolled_back && error.code() != Errc::key_mismatch) throw;
}

}  // namespace

RatchetValue Ratchet::value_at(const RatchetPosition& position) const {
    const std::uint64_t ours = latest_.position.counter;
    if (position == latest_.position) return latest_.copy();
    if (position.counter == ours + 1) return latest_.step_to(position);
    if (position.counter > ours) {
        fail(Errc::rolled_back,
             "its {}, {}, has been rolled back: it is at change {}, and the key at {}", noun_,
             path_.string(), ours, position.counter);
    }
    fail(Errc::rolled_back,
         "the key has been rolled back: this is an old copy, from change {}, and its {} has gone "
         "on to change {}. Only the latest key file opens",
         position.counter, noun_, ours);
}

std::unique_ptr<Ratchet> detail::open_ratchet(const RatchetLink& link, const Digest& key,
                                              const Path& key_file, const SignerOptions& options) {
    if (link.tag) {
        if (options.ratchet && *options.ratchet != in_tpm)
            fail(Errc::invalid_argument, "is bound to a TPM, and has no ratchet file");
        return std::make_unique<BoundRatchet>(link, key_file, options.clock);
    }
    if (std::error_code ignored; options.ratchet && RatchetFile::serves(link.path, key) &&
                                 !equivalent(link.path, *options.ratchet, ignored)) {
        fail(Errc::storage,
             "{} is still its ratchet file, and would let old copies of the key open; wipe one of "
             "the two ratchet files",
             link.path.string());
    }
    return std::make_unique<RatchetFile>(
        options.ratchet ? absolute_path(*options.ratchet) : link.path, key, options.lock_wait);
}

void detail::erase_retired_ratchet(const RatchetLink& link, const Digest& key, const Warn& warn) {
    if (link.tag) {
        drop_if(link, warn,
                [&](const StoreEntry& entry) { return entry.value.position == link.position; });
        return;
    }
    // A file that is half wiped cannot be recognised, so it first gets a name that can.
    const Path doomed = Path(link.path) += ".fsig-old";
    if (RatchetFile::serves(link.path, key)) {
        const RatchetFile file(link.path, key, SignerOptions{}.lock_wait);
        if (file.is_at(link.position)) rename_file(link.path, doomed, true);
    }
    if (!name_is_taken(doomed)) return;
    sync_folder_of(doomed);
    erase_leftover(doomed);
    sync_folder_of(doomed);
}

void detail::erase_bound_ratchet(const RatchetLink& link, const Path& key_file, const Warn& warn) {
    drop_if(link, warn, [&](const StoreEntry& entry) {
        return entry.value.position.counter <= link.position.counter &&
               (entry.key_file == absolute_path(key_file) || !is_in_use(entry));
    });
}

NewRatchet::NewRatchet(const Path& place, const Path& key_file, bool was_unbound)
    : key_file_(absolute_path(key_file)), was_unbound_(was_unbound) {
    link_.position = value_.position;
    if (place != in_tpm) {
        link_.path = absolute_path(place);
        return;
    }
    memory_ = std::make_unique<StoreMemory>();
    store_ = store_for_new_key(key_file_, *memory_);
    link_.path = store_->path();
    fill_random(link_.tag.emplace());
}

NewRatchet::~NewRatchet() = default;

void NewRatchet::create(const Digest& key, bool replace, const std::function<void()>& named) {
    if (link_.tag) {
        named();
        store_->put({key, *link_.tag, key_file_, now(), was_unbound_, value_.copy()});
        store_.reset();
        memory_.reset();
        return;
    }
    StagedFile file = StagedFile::owner_only(link_.path, new_ratchet_file(key, value_).view());
    file.rename(replace);
    named();
    sync_folder_of(link_.path);
}

void NewRatchet::warn_if_useless(const Warn& warn) const {
    if (!warn || link_.tag || folder_of(link_.path) != folder_of(key_file_)) return;
    warn(formatted(
        "{} protects nothing in the key's own folder, since a copy of the folder has both",
        link_.path.string()));
}

std::optional<RatchetStatus> read_ratchet_status(const Path& secret_file) {
    const ScrubOnExit scrub;
    const auto header = header_of_key_file(secret_file);
    if (!header || !header->ratchet) return std::nullopt;
    const RatchetLink& link = *header->ratchet;
    const Path file = link.tag ? store_of(link) : link.path;
    try {
        if (!link.tag) {
            if (!RatchetFile::serves(file, header->public_key.fingerprint()))
                fail(Errc::storage, "its ratchet file is missing or cannot be read");
            return RatchetStatus{file, Time(Duration(File(file, O_RDONLY).status().st_mtime))};
        }
        const StoreContents contents = Store::peek(file);
        const auto entry = std::ranges::find(contents.entries, *link.tag, &StoreEntry::tag);
        if (entry == contents.entries.end())
            fail(Errc::rolled_back, "its ratchet is no longer in the store");
        // A running signer may have changed the key since we read it, so it is read again.
        const auto again = header_of_key_file(secret_file);
        if (again && again->ratchet &&
            again->ratchet->position.counter < entry->value.position.counter)
            fail(Errc::rolled_back, "this is an old copy of the key");
        RatchetStatus status = status_of_store(file, contents);
        if (entry->was_unbound) status.unbound_until = entry->bound;
        status.old_copies_dead_since = std::max(contents.dead_before, entry->bound);
        return status;
    } catch (const Error& error) {
        return RatchetStatus{.file = file, .problem = error.what()};
    }
}

}  // namespace fsig
