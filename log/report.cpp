#include "fsig/log.hpp"
#include "src/format.hpp"
#include "src/messages.hpp"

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
        {"lines-lost", "LINES LOST"},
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

std::string LogReport::Loss::text() const {
    const std::uint64_t count = lines.last.value_or(lines.first) - lines.first + 1;
    const std::uint64_t unchecked = count - std::min(count, missing_records);
    return formatted(
        "{}: this copy was made while the log was being written, as by logrotate's copytruncate, "
        "and lacks the last {} ({}){}",
        lines.text(), counted(missing_records, "line"), counted(missing_bytes, "byte"),
        unchecked == 0
            ? ""
            : formatted("; the {} before cannot be checked", counted(unchecked, "line")));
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
