#include "cli/shared/exit.hpp"

#include <fcntl.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <new>

#include "cli/terminal/interrupts.hpp"
#include "cli/terminal/key_arguments.hpp"
#include "cli/terminal/report.hpp"
#include "fsig/runtime.hpp"

namespace cli {
namespace {

/// If a standard stream were closed, the next file opened would take its place, and our messages
/// could be written into a key. The stand-ins fail when used, as a closed stream would.
void occupy_closed_streams() {
    for (int stream = 0; stream <= 2; ++stream) {
        if (fcntl(stream, F_GETFD) < 0) open("/", O_PATH);
    }
}

Exit run_reporting_errors(int argc, const char* const* argv, ProgramBody body) {
    try {
        terminal::screen_arguments({argv, static_cast<std::size_t>(argc)});
        return body(argc, argv);
    } catch (const fsig::Error& error) {
        return report(error);
    } catch (const EndCommand& end) {
        return end.exit;
    } catch (const terminal::Interrupted& interrupt) {
        static_cast<void>(std::raise(interrupt.signal));
    } catch (const std::bad_alloc&) {
        terminal::complain("out of memory");
    } catch (const std::exception& error) {
        terminal::complain("{}", error.what());
    }
    return Exit::bad_input;
}

}  // namespace

Exit first_of(Exit a, Exit b) {
    return a == Exit::done || b == Exit::done ? std::max(a, b) : std::min(a, b);
}

Exit exit_for(fsig::Verdict verdict) {
    if (verdict == fsig::Verdict::good) return Exit::done;
    return verdict < fsig::Verdict::after_cutoff ? Exit::not_verified : Exit::untrusted;
}

Exit exit_for(fsig::git::Status status) {
    if (status == fsig::git::Status::good) return Exit::done;
    return status < fsig::git::Status::after_cutoff ? Exit::not_verified : Exit::untrusted;
}

Exit exit_for(fsig::LogStatus status) {
    if (status < fsig::LogStatus::after_cutoff || status == fsig::LogStatus::lines_lost)
        return Exit::not_verified;
    if (status < fsig::LogStatus::unsealed_tail) return Exit::untrusted;
    return status == fsig::LogStatus::unsealed_tail ? Exit::unsealed_tail : Exit::done;
}

Exit report(const fsig::Error& error, std::string_view how_to_confirm) {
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
        hint = fmt::format("; {}", how_to_confirm);
        exit = Exit::key_refuses;
        break;
    case Errc::unaudited:
        hint = ": give --fingerprint HEX, or run `fsig audit` once";
        break;
    case Errc::bad_keyring:
        exit = Exit::not_verified;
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
    if (const auto* mendable = dynamic_cast<const fsig::MendableError*>(&error)) {
        hint =
            std::array{": give --signer NAME",
                       ": give --max-age, --checkpoint or --allow-truncated",
                       ", with --seals-only",
                       "; make one with `keygen --log`",
                       ": give --pin",
                       "; unpack the newest version and edit that, or give --force if you mean it"}
                .at(static_cast<std::size_t>(mendable->remedy));
    }
    terminal::complain("{}{}", error.what(), hint);
    return exit;
}

int run_program(int argc, const char* const* argv, ProgramBody body) {
    occupy_closed_streams();
    fsig::forbid_core_dumps();
    // A closed pipe or a file size limit must be an error, not death between two writes.
    static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));

    Exit exit = run_reporting_errors(argc, argv, body);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
        terminal::print_problem("standard output: cannot write it");
        exit = first_of(exit, Exit::bad_input);
    }
    return static_cast<int>(exit);
}

}  // namespace cli
