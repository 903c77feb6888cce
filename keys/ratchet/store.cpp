#include "keys/ratchet/store.hpp"

#include "src/encoding/codec.hpp"
#include "src/secret/random.hpp"

namespace fsig::detail {
namespace {

/// A rival may be waiting for a slow TPM, and many may be ahead of us.
constexpr std::chrono::seconds store_lock_wait{60};

NvIndex index_for(const StoreContents& store, std::uint64_t generation) {
    return {store.first_index + static_cast<std::uint32_t>(generation % 2), store.id,
            store.password.view()};
}

void remove_indices(Tpm& tpm, const StoreContents& store) {
    for (const std::uint64_t generation : {store.generation + 1, store.generation})
        tpm.remove(index_for(store, generation));
}

void remove_store_file(const Path& path) {
    erase_leftover(Path(path) += KeyFile::temporary_suffix);
    erase_leftover(path);
    sync_folder_of(path);
}

[[noreturn]] void refuse_other_tpm(const StoreContents& store, const Digest& endorsement_key) {
    const bool can_tell = store.endorsement_key != Digest{} && endorsement_key != Digest{};
    if (can_tell && store.endorsement_key == endorsement_key) {
        fail(Errc::key_mismatch,
             "the TPM has been cleared, so the keys that were bound to it are lost. Their "
             "signatures stay good; make a new key");
    }
    fail(Errc::storage,
         "this is another machine's TPM{}. To move a key, run `fsig ratchet --remove` on the "
         "machine that it is bound to, and copy it again",
         can_tell ? "" : ", or else it has been cleared and its keys are lost");
}

}  // namespace

Store::Store(const Path& path, StoreMemory& memory, Clock clock)
    : path_(path),
      memory_(memory),
      clock_(std::move(clock)),
      file_(path, KeyFile::Presence::required, store_lock_wait, "the store") {
    // This also makes the file durable, as it must be before the spare is rewritten.
    const SecretBuffer bytes = file_.read(path);
    contents_ = with_context(path.native(), [&] { return StoreContents::parse(bytes.view()); });
    if (memory_.generation != contents_.generation) memory_.secret = {};
    memory_.generation = contents_.generation;
    if (memory_.secret.empty()) memory_.secret = secret_from_tpm();
    contents_.decrypt(bytes.view(), memory_.secret.view());
    file_.erase_unfinished_change();
}

Store::Store(const Path& path, StoreMemory& memory, const StoreId& id, std::uint32_t first_index)
    : path_(path),
      memory_(memory),
      file_(path, KeyFile::Presence::optional, store_lock_wait, "the store") {
    Tpm& tpm = tpm_.emplace();
    contents_ = {.id = id,
                 .storage_key = tpm.storage_key(),
                 .endorsement_key = tpm.endorsement_key(),
                 .first_index = first_index,
                 .password = random_secret(store_secret_bytes)};
    memory_ = {0, random_secret(store_secret_bytes)};
    try {
        // The file comes first, so that a crash leaves no index that nothing accounts for.
        save();
        write_secret(0, memory_.secret.view());
        try_out();
    } catch (const Error&) {
        try {
            destroy();
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next new key removes it
        }
        throw;
    }
}

StoreContents Store::peek(const Path& path) {
    const SecretBuffer bytes = read_replaceable(path, max_store_bytes);
    return with_context(path.native(), [&] { return StoreContents::parse(bytes.view()); });
}

void Store::destroy(const Path& path) {
    const KeyFile lock(path, KeyFile::Presence::required, store_lock_wait, "the store");
    try {
        const StoreContents store = peek(path);
        if (!is_copy(path, store)) {
            Tpm tpm;
            remove_indices(tpm, store);
        }
    } catch (const Error& error) {
        if (error.code() != Errc::malformed) throw;
    }
    remove_store_file(path);
}

void Store::destroy() {
    if (!tpm_) connect();
    remove_indices(tpm_.value(), contents_);
    remove_store_file(path_);
}

const StoreEntry* Store::find(const RatchetTag& tag) const {
    const auto found = std::ranges::find(contents_.entries, tag, &StoreEntry::tag);
    return found != contents_.entries.end() ? &*found : nullptr;
}

void Store::put(StoreEntry entry) {
    const auto old = std::ranges::find(contents_.entries, entry.tag, &StoreEntry::tag);
    if (old == contents_.entries.end()) {
        contents_.entries.push_back(std::move(entry));
    } else {
        contents_.owed = contents_.owed || old->value.position != entry.value.position;
        *old = std::move(entry);
    }
    save();
}

void Store::erase(const RatchetTag& tag) {
    std::erase_if(contents_.entries, [&](const StoreEntry& entry) { return entry.tag == tag; });
    contents_.owed = true;
    save();
}

bool Store::is_copy(const Path& path, const StoreContents& contents) {
    std::error_code error;
    // A rival may replace the file between two looks at it, but never its folder.
    if (path.filename() == contents.place.filename() &&
        equivalent(folder_of(path), folder_of(contents.place), error))
        return false;
    return !contents.place.empty() && name_is_taken(contents.place) &&
           !equivalent(path, contents.place, error) && !error;
}

void Store::check_is_no_copy(const Path& path, const StoreContents& contents) {
    if (!is_copy(path, contents)) return;
    fail(Errc::storage,
         "{}: is a copy of the store {}, whose keys would be lost if this one changed; use that "
         "state folder, or delete it",
         path.string(), contents.place.string());
}

void Store::save() {
    check_is_no_copy(path_, contents_);
    contents_.place = absolute_path(path_);
    file_.replace(contents_.encode(memory_.secret.view()).view());
}

/// Reaches the TPM, and reads the index that this generation needs. Only that one can show an old
/// copy, since a torn write may leave anything in the spare.
void Store::connect() try {
    try {
        tpm_.emplace();
    } catch (const Error& error) {
        fail(error.code(), "{}. Nothing is lost: its keys open wherever their own TPM can be used",
             error.what());
    }
    if (tpm_->storage_key() != contents_.storage_key)
        refuse_other_tpm(contents_, tpm_->endorsement_key());
    if (const auto& ours = read_index(contents_.generation);
        ours && ours->generation > contents_.generation) {
        fail(Errc::rolled_back,
             "its store, {}, is an old copy, and the TPM has since erased the secret that opens "
             "it. Only the latest state folder and key file open",
             path_.string());
    }
} catch (const Error&) {
    tpm_.reset();
    throw;
}

const std::optional<Store::Held>& Store::read_index(std::uint64_t generation) {
    std::optional<Held>& held = held_.at(generation % 2);
    held.reset();
    if (const auto bytes = tpm_.value().read(index_for(contents_, generation))) {
        held = {Reader(bytes->view()).u64("the TPM's secret"),
                SecretBuffer::copy_of(bytes->view().last(store_secret_bytes))};
    }
    return held;
}

void Store::read_back(std::uint64_t generation) {
    read_index(generation);
    if (!holds(generation)) fail(Errc::storage, "the TPM did not keep what was written to it");
}

bool Store::holds(std::uint64_t generation) const {
    const auto& held = held_.at(generation % 2);
    return held && held->generation == generation;
}

SecretBuffer Store::secret_from_tpm() {
    connect();
    const auto& ours = held_.at(contents_.generation % 2);
    if (!ours) {
        fail(Errc::key_mismatch,
             "the TPM's index {:#x}, which held its secret, has been destroyed, so the keys in {} "
             "are lost. Their signatures stay good; make a new key",
             index_for(contents_, contents_.generation).handle, path_.string());
    }
    if (!holds(contents_.generation)) {
        fail(Errc::storage,
             "the TPM has been rolled back to before the last step of {}; restore the virtual "
             "machine's latest TPM state",
             path_.string());
    }
    return SecretBuffer::copy_of(ours->secret.view());
}

void Store::write_secret(std::uint64_t generation, ByteView secret) {
    held_.at(generation % 2).reset();
    tpm_.value().write(index_for(contents_, generation),
                       SecretWriter().u64(generation).bytes(secret).view());
    held_.at(generation % 2) = {generation, SecretBuffer::copy_of(secret)};
}

/// Makes the spare hold the next secret. Whatever it held before is no longer needed.
void Store::mend() {
    if (!tpm_) connect();
    const std::uint64_t next = contents_.generation + 1;
    if (const auto& spare = read_index(next); !holds(next)) {
        // With our own secret gone too, the spare may be all that a newer copy of the store has.
        if (spare && spare->generation > next && !holds(contents_.generation))
            fail(Errc::rolled_back, "the store is an old copy");
        write_secret(next, random_secret(store_secret_bytes).view());
        read_back(next);
    }
    if (contents_.unfinished) finish_step();
}

void Store::step(Time paid_until) {
    memory_.generation = ++contents_.generation;
    memory_.secret = SecretBuffer::copy_of(held_.at(memory_.generation % 2).value().secret.view());
    contents_.paid_until = paid_until;
    contents_.stepped = now(clock_);
    contents_.owed = false;
    contents_.unfinished = true;
    save();
    write_secret(contents_.generation + 1, random_secret(store_secret_bytes).view());
    finish_step();
}

void Store::finish_step() {
    contents_.dead_before = contents_.stepped;
    contents_.unfinished = false;
    contents_.problem.clear();
    contents_.failing_since = {};
    save();
}

bool Store::is_due(const StoreContents& contents, Time time, Step step) {
    return contents.unfinished || (contents.owed && pay_for_step(contents.paid_until, time, step));
}

void Store::keep_up(Step kind) {
    const Time time = now(clock_);
    if (!tpm_ && !is_due(contents_, time, kind)) return;
    if (memory_.is_resting(time) || is_copy(path_, contents_)) return;
    try {
        mend();
        if (const auto paid = pay_for_step(contents_.paid_until, time, kind);
            paid && contents_.owed)
            step(*paid);
        else if (!contents_.problem.empty() && !contents_.owed)
            finish_step();
    } catch (const Error& error) {
        memory_.failed = time;
        tpm_.reset();
        if (contents_.problem.empty()) contents_.failing_since = time;
        contents_.problem = error.what();
        try {
            save();
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next change will fail too
        }
    }
}

void Store::try_out() {
    mend();
    // A budget that is used up shows that steps have lately been made.
    const auto paid = pay_for_step(contents_.paid_until, now(clock_), Step::ordinary);
    if (!paid) return;
    step(*paid);
    read_back(contents_.generation);
    read_back(contents_.generation + 1);
    const SecretBuffer bytes = read_replaceable(path_, max_store_bytes);
    StoreContents::parse(bytes.view())
        .decrypt(bytes.view(), held_.at(contents_.generation % 2).value().secret.view());
}

}  // namespace fsig::detail
