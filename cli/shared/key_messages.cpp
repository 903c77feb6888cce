#include "cli/shared/key_messages.hpp"

#include "cli/shared/files.hpp"

namespace cli {

fsig::Period cutoff_of(std::string_view flag, const std::string& text, const fsig::PublicKey& key) {
    const fsig::Moment moment = parse_moment(flag, text);
    const fsig::Period cutoff = fsig::with_context(flag, [&] { return key.period_of(moment); });
    if (std::holds_alternative<fsig::Time>(moment)) {
        complain(
            "warning: {} is rounded down to {}. It must be the time of the last update known to "
            "precede the theft, and not that of the theft itself",
            flag, describe_period(key, cutoff));
    }
    return cutoff;
}

std::string out_of_periods(const fsig::PublicKey& key) {
    // At a million periods a second, these last for over 2,000 years.
    constexpr std::uint64_t endless = std::uint64_t{1} << 56;
    const std::uint64_t periods = key.scheme()->periods().value;
    return periods < endless ? fmt::format(" of {}", periods) : ", with no practical limit";
}

void move_key(const std::string& file, const fsig::Signer& signer,
              const std::function<void()>& move) try {
    const std::uint64_t from = signer.period().value;
    const HoldInterrupts until_the_key_is_saved;
    showing_progress(move);
    // A single step that is done must not be repeated.
    if (signer.period().value - from != 1) stop_if_interrupted();
} catch (const Interrupted&) {
    complain("{}: stopped in period {}; run the same command to continue from there", file,
             signer.period().value);
    throw;
}

void announce_public_key(const std::string& file, const fsig::PublicKey& key) {
    say("{}: public key, fingerprint {}", file, fsig::to_hex(key.fingerprint()));
}

void announce_keys(const std::string& name, const fsig::PublicKey& key, fsig::Period period) {
    const auto [secret_file, public_file] = key_files(name);
    say("{}: secret key, {}, in period {}{}", secret_file, key.scheme()->name(), period.value,
        out_of_periods(key));
    announce_public_key(public_file, key);
    announce_ratchet(secret_file);
}

void announce_ratchet(const std::string& file) {
    const auto ratchet = fsig::read_secret_key_info(file).ratchet;
    if (ratchet == fsig::in_tpm) {
        say("{}: bound to this machine's TPM, so old copies stop opening, and no backup can "
            "restore it",
            file);
    } else if (ratchet) {
        say("{}: ratchet file; the key needs it, and it must never be copied", ratchet->string());
    }
}

void print_warning(const std::string& warning) {
    complain("warning: {}", warning);
}

void warn_about_key(const std::string& file, const fsig::PublicKey& key, fsig::Period period,
                    bool allow_weak) {
    const fsig::Scheme& scheme = *key.scheme();
    if (const auto weakness = scheme.weakness(); weakness && !allow_weak) {
        complain("warning: {} is weak: {}", file, *weakness);
    }
    const std::uint64_t periods = scheme.periods().value;
    if (const std::uint64_t left = periods - period.value; left <= periods / 10) {
        complain("warning: {} has {} of its {} periods left", file, left, periods);
    }
    // The name may be that of an agent's socket.
    const auto locks = fsig::glance_at_key(file);
    if (const auto ratchet =
            locks && locks->has_ratchet ? fsig::read_ratchet_status(file) : std::nullopt;
        ratchet && ratchet->step_put_off && ratchet->problem)
        complain("warning: old copies of {} may still open: {}", file, *ratchet->problem);
    warn_if_memory_unlocked();
}

void warn_of_exposure(const std::string& file, const fsig::PublicKey& key, fsig::Period period) {
    complain("warning: {}: {}", file, fsig::describe_exposure(key, period));
}

void warn_after_signing(const std::string& name, const fsig::AnySigner& signer,
                        const fsig::Signature& last, bool allow_weak) {
    const fsig::PublicKey& key = signer.public_key();
    if (fsig::stays_in_last_period(key, last.period)) warn_of_exposure(name, key, last.period);
    fsig::Period period = last.period;
    try {
        period = signer.period();
    } catch (const fsig::Error&) {  // NOLINT(bugprone-empty-catch): an agent may have stopped since
    }
    warn_about_key(name, key, period, allow_weak);
}

void warn_if_memory_unlocked() {
    static bool warned = false;
    if (fsig::secret_memory_locked() || std::exchange(warned, true)) return;
    complain("warning: memory could not be locked, so secrets may reach swap; raise `ulimit -l`");
}

}  // namespace cli
