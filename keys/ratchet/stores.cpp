#include "keys/ratchet/stores.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <map>

#include "src/fail.hpp"
#include "src/secret/random.hpp"
#include "src/secret/scrub.hpp"
#include "src/state/folder.hpp"

namespace fsig {

using namespace detail;

namespace {

/// A user needs one pair of indices. The others are for more state folders, and their number
/// limits what state folders that are thrown away can leave in the TPM.
constexpr std::uint32_t indices_of_a_user = 16;

/// In the last quarter of the range that the TCG leaves to the TPM's owner.
std::uint32_t first_index_of_user() {
    return 0x01B00000 + (geteuid() & 0xFFFF) * indices_of_a_user;
}

std::optional<Path> folder_of_stores() {
    const auto state = state_folder();
    return state ? std::optional(*state / "tpm") : std::nullopt;
}

std::vector<Path> store_files() {
    std::vector<Path> files;
    std::error_code missing;
    for (const auto& file :
         std::filesystem::directory_iterator(folder_of_stores().value_or(""), missing)) {
        if (file.path().extension() == ".store") files.push_back(file.path());
    }
    std::ranges::sort(files);
    return files;
}

/// What can be read of each store, with no lock.
std::vector<std::pair<Path, StoreContents>> readable_stores() {
    std::vector<std::pair<Path, StoreContents>> stores;
    for (const Path& file : store_files()) {
        try {
            stores.emplace_back(file, Store::peek(file));
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): `list_stores` reports it
        }
    }
    return stores;
}

/// Returns nothing for a store that will never open again. An empty one is then what a crash left.
std::unique_ptr<Store> open_unless_dead(const Path& file, bool is_empty, StoreMemory& memory) try {
    memory = {};
    return std::make_unique<Store>(file, memory);
} catch (const Error& error) {
    if (!status_of(file)) return nullptr;
    if (error.code() != Errc::rolled_back && error.code() != Errc::key_mismatch) throw;
    if (is_empty && error.code() == Errc::key_mismatch) Store::destroy(file);
    return nullptr;
}

std::uint32_t free_pair_of_indices(Tpm& tpm) {
    const std::uint32_t first = first_index_of_user();
    const auto taken = tpm.indices(first, indices_of_a_user);
    for (std::uint32_t pair = first; pair < first + indices_of_a_user; pair += 2) {
        if (std::ranges::none_of(taken, [&](std::uint32_t index) { return index - pair < 2; }))
            return pair;
    }
    fail(Errc::storage,
         "the TPM has no room for another store of this user's; see `fsig ratchet --list`");
}

/// This user's indices, by the name of the store that each serves.
std::multimap<std::string, NvIndex> indices_of_user(Tpm& tpm) {
    std::multimap<std::string, NvIndex> all;
    for (const std::uint32_t handle : tpm.indices(first_index_of_user(), indices_of_a_user)) {
        if (const auto store = tpm.store_of(handle))
            all.emplace(to_hex(*store), NvIndex{handle, *store});
    }
    return all;
}

bool opens_with_keys(const Path& file) try {
    StoreMemory memory;
    const Store store(file, memory);
    return !store.contents().entries.empty() && !Store::is_copy(file, store.contents());
} catch (const Error& error) {
    // Only a store that is damaged, dead or another TPM's can be known not to open.
    if (error.code() == Errc::key_in_use ||
        (error.code() == Errc::storage && Store::peek(file).storage_key == Tpm().storage_key()))
        throw;
    return false;
}

StoreStatus describe_store(const Path& file) {
    StoreStatus status{file.stem(), {file}};
    std::optional<std::string> problem;
    try {
        StoreMemory memory;
        Store(file, memory).keep_up();
    } catch (const Error& error) {
        problem = error.what();
    }
    try {
        const StoreContents contents = Store::peek(file);
        status.ratchet = status_of_store(file, contents);
        for (const StoreEntry& entry : contents.entries)
            status.keys.push_back({entry.key, entry.key_file, is_in_use(entry)});
    } catch (const Error& error) {
        problem = error.what();
    }
    if (problem) status.ratchet.problem = problem;
    return status;
}

}  // namespace

std::unique_ptr<Store> detail::store_for_new_key(const Path& key_file, StoreMemory& memory) {
    const Digest storage_key = Tpm().storage_key();
    const auto folder = folder_of_stores();
    if (!folder || !make_state_folder(*folder))
        fail(Errc::storage, "the TPM needs a state folder that this user owns and can write to");
    if (is_in_memory(*folder) && !is_in_memory(folder_of(key_file)))
        fail(Errc::storage, "the state folder is in memory, so a restart would lose a bound key");

    const LockedFile one_at_a_time(File(*folder, O_RDONLY | O_DIRECTORY), std::chrono::minutes(1),
                                   "another program is binding a key to the TPM");
    for (const auto& [file, contents] : readable_stores()) {
        if (contents.storage_key != storage_key || Store::is_copy(file, contents)) continue;
        auto store = open_unless_dead(file, contents.entries.empty(), memory);
        if (!store) continue;
        if (store->contents().entries.size() == max_store_keys)
            fail(Errc::too_large, "the TPM's store has no room for more than {} keys",
                 max_store_keys);
        store->try_out();
        return store;
    }
    const std::uint32_t pair = [] {
        Tpm tpm;
        return free_pair_of_indices(tpm);
    }();
    StoreId id{};
    fill_random(id);
    return std::make_unique<Store>(*folder / (to_hex(id) + ".store"), memory, id, pair);
}

Path detail::store_of(const RatchetLink& link) {
    const auto folder = folder_of_stores();
    const Path here = folder.value_or("") / link.path.filename();
    return folder && name_is_taken(here) ? here : link.path;
}

bool detail::is_in_use(const StoreEntry& entry) try {
    const auto header = header_of_key_file(entry.key_file);
    return header && header->ratchet && header->ratchet->tag == entry.tag;
} catch (const Error&) {
    return true;
}

bool detail::is_bound_here(const Digest& key) {
    return std::ranges::any_of(readable_stores(), [&](const auto& store) {
        return std::ranges::count(store.second.entries, key, &StoreEntry::key) != 0;
    });
}

void detail::drop_entry(Store& store, const RatchetTag& tag, const Warn& warn) {
    store.erase(tag);
    store.keep_up(Step::last);
    const RatchetStatus status = status_of_store(store.path(), store.contents());
    if (!status.step_put_off || !warn) return;
    warn(
        formatted("a copy of the state folder still opens the old key file, since {}; run `fsig "
                  "ratchet --list` later to finish",
                  status.problem.value_or("the TPM has made its steps for this hour")));
}

RatchetStatus detail::status_of_store(const Path& path, const StoreContents& contents) {
    return {path, contents.dead_before, contents.owed || contents.unfinished,
            contents.problem.empty()
                ? std::nullopt
                : std::optional(formatted("the TPM has made no step since {}, because {}",
                                          to_text(contents.failing_since), contents.problem))};
}

std::vector<StoreStatus> list_stores() {
    const ScrubOnExit scrub;
    std::vector<StoreStatus> all;
    for (const Path& file : store_files()) all.push_back(describe_store(file));
    try {
        Tpm tpm;
        for (const auto& [name, index] : indices_of_user(tpm)) {
            if (std::ranges::count(all, name, &StoreStatus::name) != 0) continue;
            all.push_back({name,
                           {.file = {},
                            .problem = "it has been deleted, or is in another state folder, "
                                       "perhaps a container's"}});
        }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
        // With no TPM, the files are all that there is.
    }
    return all;
}

void drop_bound_key(const Digest& fingerprint, const Warn& warn) {
    const ScrubOnExit scrub;
    std::optional<Path> in_use;
    bool has_dropped = false;
    for (const auto& [file, contents] : readable_stores()) {
        for (const StoreEntry& seen : contents.entries) {
            if (seen.key != fingerprint) continue;
            StoreMemory memory;
            Store store(file, memory);
            const StoreEntry* const entry = store.find(seen.tag);
            if (entry != nullptr && is_in_use(*entry)) {
                in_use = entry->key_file;
            } else if (entry != nullptr) {
                drop_entry(store, seen.tag, warn);
                has_dropped = true;
            }
        }
    }
    if (has_dropped) return;
    if (!in_use) fail(Errc::invalid_argument, "no key with that fingerprint is bound here");
    fail(Errc::invalid_argument,
         "{}: is that key, and would be lost; delete it first if you mean that", in_use->string());
}

void drop_store(std::string_view name) {
    const ScrubOnExit scrub;
    const std::vector<Path> files = store_files();
    const auto file = std::ranges::find(files, Path(name), &Path::stem);
    if (file != files.end()) {
        if (opens_with_keys(*file))
            fail(Errc::invalid_argument, "that store opens, so drop its keys one at a time");
        // The indices of a damaged store are found by its name.
        const bool is_readable = std::ranges::count(readable_stores(), *file,
                                                    &std::pair<Path, StoreContents>::first) != 0;
        Store::destroy(*file);
        if (is_readable) return;
    }
    Tpm tpm;
    const auto indices = indices_of_user(tpm);
    const auto [first, last] = indices.equal_range(std::string(name));
    if (first == last && file == files.end())
        fail(Errc::invalid_argument, "there is no store of that name");
    for (auto index = first; index != last; ++index) tpm.remove(index->second);
}

}  // namespace fsig
