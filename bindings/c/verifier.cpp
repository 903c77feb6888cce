#include "bindings/c/handles.hpp"

using namespace fsig;
using namespace fsig::capi;

namespace {

fsig_status status_of(Verdict verdict) {
    return std::array{
        FSIG_INVALID_SIGNATURE, FSIG_OTHER_KEY,   FSIG_OTHER_NAMESPACE, FSIG_NOT_ALLOWED,
        FSIG_AFTER_CUTOFF,      FSIG_FROM_FUTURE, FSIG_STALE_KEYRING,   FSIG_OK}
        .at(static_cast<std::size_t>(verdict));
}

fsig_status status_of(FileVerdict verdict) {
    return std::array{FSIG_OK, FSIG_FILE_CHANGED, FSIG_FILE_NOT_LISTED, FSIG_STORAGE}.at(
        static_cast<std::size_t>(verdict));
}

void refuse_unless_good(const fsig_verifier* verifier, const Signature& signature,
                        const Verification& result, const std::string& subject = "") {
    if (result.good()) return;
    throw Refusal{status_of(result.verdict), subject + verifier->value.explain(signature, result)};
}

}  // namespace

fsig_status fsig_verifier_new(const fsig_public_key* key, const fsig_options* options,
                              fsig_verifier** out) {
    return guard_new(out, [&] { return Verifier(held(key, "key"), options_of(options).trust()); });
}

fsig_status fsig_verifier_new_many(fsig_public_key* const* keys, size_t count,
                                   const fsig_options* options, fsig_verifier** out) {
    return guard_new(out,
                     [&] { return Verifier(keys_of(keys, count), options_of(options).trust()); });
}

fsig_status fsig_verify(const fsig_verifier* verifier, const fsig_digest* data,
                        const fsig_signature* signature, uint64_t* period) {
    return guard([&] {
        const Verification result =
            held(verifier, "verifier").verify(digest_of(data), held(signature, "signature"));
        if (period != nullptr && result.period) *period = result.period->value;
        refuse_unless_good(verifier, signature->value, result);
    });
}

fsig_status fsig_verify_many(const fsig_verifier* verifier, const fsig_digest* data,
                             fsig_signature* const* signatures, size_t count, fsig_status* statuses,
                             uint64_t* periods) {
    std::vector<Verification> results;
    const fsig_status failure = guard([&] {
        std::vector<SignedData> items;
        for (const fsig_signature* signature : array_of(signatures, count, "signatures"))
            items.push_back(
                {digest_of(given(data, "data") + items.size()), held(signature, "signatures[i]")});
        results = held(verifier, "verifier").verify_many(items);
    });
    if (failure != FSIG_OK) {
        if (statuses != nullptr) std::fill_n(statuses, count, failure);
        return failure;
    }
    for (std::size_t i = 0; i < count; ++i) {
        const auto& [verdict, period, vouch] = results[i];
        if (statuses != nullptr) statuses[i] = status_of(verdict);
        if (periods != nullptr && period) periods[i] = period->value;
    }
    return guard([&] {
        const auto bad = std::ranges::find_if_not(results, &Verification::good);
        if (bad == results.end()) return;
        const auto at = bad - results.begin();
        refuse_unless_good(verifier, signatures[at]->value, *bad,
                           detail::formatted("signatures[{}]: ", at));
    });
}

fsig_status fsig_verify_list(const fsig_verifier* verifier, const char* list, const char* signature,
                             const char* const* files, size_t file_count,
                             const fsig_options* options, fsig_use_file use, void* context) {
    return guard(options, [&](const Options&) {
        const auto named = paths_of(files, file_count);
        ListOptions chosen{.files = {named.begin(), named.end()}};
        if (signature != nullptr) chosen.signature = signature;
        chosen.notify = [&](const ListReport& so_far) {
            if (use == nullptr || so_far.files.empty()) return;
            const CheckedFile& file = so_far.files.back();
            stop_unless_zero(use(context, file.path.c_str(), status_of(file.verdict)));
        };
        const ListReport report =
            verify_list(held(verifier, "verifier"), given(list, "list"), chosen);
        refuse_unless_good(verifier, report.signature, report.verification);
        for (const CheckedFile& file : report.files) {
            if (file.verdict != FileVerdict::good)
                throw Refusal{status_of(file.verdict), file.problem};
        }
    });
}

fsig_status fsig_keyring_read(const char* folder, fsig_keyring** out) {
    return guard_new(out, [&] { return Keyring::read(given(folder, "folder")); });
}

fsig_status fsig_keyring_read_signed(const char* file, const fsig_digest* pin,
                                     const fsig_options* options, fsig_keyring** out) {
    return guard_new(out, [&] {
        return Keyring::read(given(file, "file"), digest_of(given(pin, "pin")),
                             options_of(options).allow_weak);
    });
}

fsig_status fsig_keyring_version(const fsig_keyring* keyring, uint64_t* number, int64_t* date,
                                 int64_t* expires) {
    return guard([&] {
        const KeyringVersion version =
            held(keyring, "keyring").version().value_or(KeyringVersion{});
        *given(number, "number") = version.number;
        *given(date, "date") = version.date.time_since_epoch().count();
        *given(expires, "expires") = version.expires.value_or(Time{}).time_since_epoch().count();
    });
}

fsig_status fsig_keyring_only(const fsig_keyring* keyring, const char* name, fsig_keyring** out) {
    return guard_new(out, [&] { return held(keyring, "keyring").only(given(name, "name")); });
}

fsig_status fsig_keyring_verifier(const fsig_keyring* keyring, const fsig_options* options,
                                  fsig_verifier** out) {
    return guard_new(
        out, [&] { return Verifier(held(keyring, "keyring"), options_of(options).trust()); });
}

fsig_status fsig_keyring_select(const fsig_keyring* keyring, const char* name,
                                fsig_options* options, fsig_public_key** out) {
    return guard_new(out, [&] {
        const Keyring one = held(keyring, "keyring").only(given(name, "name"));
        if (one.policy())
            detail::fail(Errc::invalid_argument,
                         "a key alone would lose the keyring's policy; use fsig_keyring_only");
        std::ranges::copy(one.revocations(),
                          std::back_inserter(held(options, "options").revocations));
        return one.keys().front().key;
    });
}

fsig_status fsig_keyring_name(const fsig_keyring* keyring, const fsig_digest* fingerprint,
                              char* buffer, size_t* size) {
    return guard([&] {
        const NamedKey* found =
            held(keyring, "keyring").find(digest_of(given(fingerprint, "fingerprint")));
        if (found == nullptr) throw Refusal{FSIG_OTHER_KEY, "the keyring has no such key"};
        give_text(found->name, buffer, size);
    });
}
