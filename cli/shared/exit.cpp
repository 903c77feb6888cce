#include "cli/shared/exit.hpp"

#include <algorithm>

#include "cli/terminal/report.hpp"
#include "fsig/signer.hpp"

namespace cli {

Exit first_of(Exit a, Exit b) {
    return a == Exit::done || b == Exit::done ? std::max(a, b) : std::min(a, b);
}

Exit report(const fsig::Error& error) {
    using fsig::Errc;
    std::string hint;
    Exit exit = Exit::bad_input;
    switch (error.code()) {
    case Errc::exists:
        hint = "; give --force to replace it";
        break;
    case Errc::weak:
        hint = "; give --allow-weak if this is only an experiment";
        break;
    case Errc::out_of_range:
        hint = "; to erase the key, give --to end";
        break;
    case Errc::too_far:
        hint = "; give --yes if you mean it";
        exit = Exit::key_refuses;
        break;
    case Errc::unaudited:
        hint = ": give --fingerprint HEX, or run `fsig audit` once";
        break;
    case Errc::key_spent:
    case Errc::period_passed:
    case Errc::key_in_use:
    case Errc::wrong_use:
    case Errc::clock_behind:
    case Errc::rolled_back:
        exit = Exit::key_refuses;
        break;
    default:
        break;
    }
    if (const auto* copy = dynamic_cast<const fsig::OldCopy*>(&error)) {
        hint = fmt::format(" with: fsig update -k {} --to {}", fsig::shell_word(copy->key()),
                           copy->period().value);
    }
    terminal::complain("{}{}", error.what(), hint);
    return exit;
}

}  // namespace cli
