#include "log/record_splitter.hpp"

#include <algorithm>

namespace fsig::detail {

void RecordSplitter::add(const Seal& seal, ByteView bytes) {
    if (seal.start == 0 && !record_.line) record_.line = 1;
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

void RecordSplitter::finish() {
    record_.lacks_end = true;
    if (!bytes_.empty()) pass_on();
}

void RecordSplitter::pass_on() {
    record_.bytes = bytes_;
    use_(record_);
    bytes_.clear();
    if (record_.line && !record_.continues) ++*record_.line;
    record_ = {.bytes = {}, .line = record_.line, .continued = record_.continues};
}

}  // namespace fsig::detail
