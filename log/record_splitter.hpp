#pragma once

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
    void add(const Seal& seal, ByteView bytes);
    /// Passes on a last line that has no end.
    void finish();

private:
    void pass_on();

    const std::function<void(const LogRecord&)>& use_;
    LogRecord record_;
    Bytes bytes_;
};

}  // namespace fsig::detail
