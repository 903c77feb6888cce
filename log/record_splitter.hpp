#pragma once

#include <algorithm>

#include "formats/excerpt_format.hpp"
#include "fsig/log_excerpt.hpp"

namespace fsig::detail {

/// Cuts the bytes of a run of seals into records, joining those that cross from seal to seal.
class RecordSplitter {
public:
    RecordSplitter(LineStart start, const std::function<void(const LogRecord&)>& use)
        : use_(use),
          record_{.bytes = {},
                  .lacks_start = start == LineStart::partial,
                  .start_unproven = start == LineStart::unproven} {}

    /// Takes the next bytes, which `seal` covers.
    void add(const Seal& seal, ByteView bytes) {
        if (seal.start == 0 && latest_ != seal.period) record_.line = 1;
        latest_ = seal.period;
        while (!bytes.empty()) {
            if (bytes_.size() == LogRecord::max_bytes && bytes.front() != '\n') {
                record_.continues = true;
                pass_on();
            }
            if (bytes_.empty()) record_.first_period = seal.period;
            record_.period = seal.period;
            record_.time = seal.time;
            record_.recovered |= seal.recovered;

            const ByteView part = bytes.first(std::min(
                {text_of(bytes).find('\n'), bytes.size(), LogRecord::max_bytes - bytes_.size()}));
            bytes_.insert(bytes_.end(), part.begin(), part.end());
            bytes = bytes.subspan(part.size());
            if (!bytes.empty() && bytes.front() == '\n') {
                bytes = bytes.subspan(1);
                pass_on();
            }
        }
    }

    /// Passes on a last line that has no end.
    void finish() {
        record_.lacks_end = true;
        if (!bytes_.empty()) pass_on();
    }

private:
    void pass_on() {
        record_.bytes = bytes_;
        use_(record_);
        bytes_.clear();
        if (record_.line && !record_.continues) ++*record_.line;
        record_ = {.bytes = {}, .line = record_.line, .continued = record_.continues};
    }

    const std::function<void(const LogRecord&)>& use_;
    LogRecord record_;
    Bytes bytes_;
    std::optional<Period> latest_;  // the period of the seal that the latest bytes came with
};

}  // namespace fsig::detail
