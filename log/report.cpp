#include "fsig/log.hpp"
#include "src/format.hpp"

namespace fsig {

using detail::formatted;

namespace {

/// The name and the headline of each status.
std::pair<const char*, const char*> words_for(LogStatus status) {
    constexpr auto words = std::to_array<std::pair<const char*, const char*>>({
        {"tampered", "TAMPERED"},
        {"other-key", "UNTRUSTED KEY"},
        {"beginning-missing", "BEGINNING MISSING"},
        {"file-not-given", "EARLIER FILE NOT GIVEN"},
        {"stray-file", "NOT SEALED"},
        {"after-cutoff", "NOT TRUSTED"},
        {"cut-short", "CUT SHORT"},
        {"from-future", "NOT TRUSTED"},
        {"stale", "STALE"},
        {"unsealed-tail", "good as far as it is sealed"},
        {"recovered", "good, and recovered after a crash"},
        {"intact", "intact"},
    });
    static_assert(words.size() == static_cast<std::size_t>(LogStatus::intact) + 1);
    return words.at(static_cast<std::size_t>(status));
}

}  // namespace

std::string_view name_of(LogStatus status) {
    return words_for(status).first;
}

std::string_view LogReport::headline() const {
    return words_for(status).second;
}

std::string LogReport::Lines::text() const {
    return file.string() + (!last           ? formatted(", from line {}", first)
                            : last == first ? formatted(", line {}", first)
                                            : formatted(", lines {} to {}", first, *last));
}

std::string LogReport::explanation() const {
    if (good()) return "";
    const std::string place = damage && status == LogStatus::tampered ? damage->text() + ": "
                              : damage                                ? damage->file.string() + ": "
                              : files.empty()                         ? ""
                                              : files.back().string() + ": ";
    return formatted("{}{}: {}", place, headline(),
                     status == LogStatus::unsealed_tail
                         ? formatted("{} unsealed bytes follow", unsealed_bytes)
                         : problem);
}

}  // namespace fsig
