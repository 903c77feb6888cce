#pragma once

#include <memory>

#include "formats/secret_key_format.hpp"
#include "keys/ratchet/store.hpp"

/// The stores in this user's state folder. stores.cpp also has most of fsig/ratchet.hpp.
namespace fsig::detail {

/// Returns a store that opens, has room and has just been tried, making one if there is none.
/// Errors: a clause that says why a key at `key_file` cannot be bound.
[[nodiscard]] std::unique_ptr<Store> store_for_new_key(const Path& key_file, StoreMemory& memory);

/// Where a bound key's store is: in this user's state folder, or else where the key last saw it.
[[nodiscard]] Path store_of(const RatchetLink& link);

/// Whether the key's file is still where the entry says.
[[nodiscard]] bool is_in_use(const StoreEntry& entry);

[[nodiscard]] bool is_bound_here(const Digest& key);

/// Erases an entry, and warns if the step that completes that has to wait. An empty store stays,
/// since it carries the budget.
void drop_entry(Store& store, const RatchetTag& tag, const Warn& warn);

[[nodiscard]] RatchetStatus status_of_store(const Path& path, const StoreContents& contents);

}  // namespace fsig::detail
