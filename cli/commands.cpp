#include "commands.hpp"

namespace cli {

bool save_or_print(const std::string& file, std::string_view text, bool force) {
    try {
        fsig::write_file(file, text, overwrite_if(force));
        return true;
    } catch (const fsig::Error& error) {
        complain("{}; it follows on standard output instead", error.what());
        print_verbatim(text);
        return false;
    }
}

void warn_about_key(const std::string& file, const fsig::Signer& signer, bool allow_weak) {
    const fsig::Scheme& scheme = *signer.public_key().scheme();
    if (const auto weakness = scheme.weakness(); weakness && !allow_weak) {
        complain("warning: {} is weak: {}", file, *weakness);
    }
    const std::uint64_t periods = scheme.periods().value;
    if (const std::uint64_t left = periods - signer.period().value; left <= periods / 10) {
        complain("warning: {} has {} of its {} periods left", file, left, periods);
    }
    warn_if_memory_unlocked();
}

}  // namespace cli
