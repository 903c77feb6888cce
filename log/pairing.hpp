#pragma once

#include "log/log_files.hpp"

namespace fsig::detail {

/// Pairs records and seals whose names do not go together, as after logrotate's work. `files` have
/// been paired by name, and come back in no particular order. Seals that lie beside them are added
/// where they are needed, and empty files without seals are left out.
///
/// Nothing is verified here, and nothing needs to be: a wrong pair fails when it is verified. The
/// records of the seals up to `retired` may have been deleted.
[[nodiscard]] std::vector<LogFile> paired_by_content(std::vector<LogFile> files,
                                                     std::optional<Period> retired);

}  // namespace fsig::detail
