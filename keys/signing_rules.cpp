#include "keys/signing_rules.hpp"

#include <thread>

#include "formats/secret_key_format.hpp"
#include "src/os/key_work.hpp"
#include "src/secret/withheld.hpp"

namespace fsig::detail {

std::uint64_t SigningRules::periods_left() const {
    return key_.public_key().scheme()->periods().value - key_.period().value;
}

double SigningRules::periods_per_minute() const {
    if (key_.public_key().schedule() || key_.is_manual()) return 0;
    return pace_.per_minute(periods_left());
}

// Leaving the last period would erase the key, and only its owner may decide that.
bool SigningRules::moves_after_signing() const {
    return counts_and_signs_often(key_.public_key()) && !key_.is_manual() && periods_left() > 1;
}

bool SigningRules::owes_a_move() const {
    return owed_from_ == key_.period() && moves_after_signing();
}

void SigningRules::begin_serving() {
    is_serving_ = true;
    if (key_.has_signed_in_period()) owed_from_ = key_.period();
}

void SigningRules::wait_for_turn(std::size_t signatures) {
    // A short key's pace is a period in hours or months. That is right against a server's clients,
    // but the key's owner, who chose how many periods it has, would only see a program hang.
    const bool is_short = key_.public_key().scheme()->periods() < fewest_unplanned_periods;
    if (is_short && !is_serving_ && !pace_.is_set_by_hand()) return;

    // The owner's own call waits only for its first period, so one long batch is not held up.
    const std::uint64_t wanted = is_serving_ ? signatures : 1;
    std::uint64_t taken = pace_.take(wanted, periods_left());
    try {
        while (taken < wanted) {
            report_waiting(waiting_for_turn);
            std::this_thread::sleep_for(std::min<std::chrono::duration<double>>(
                pace_.time_to_next(periods_left()), std::chrono::milliseconds(50)));
            taken += pace_.take(wanted - taken, periods_left());
        }
    } catch (...) {
        pace_.give_back(taken);
        throw;
    }
    pace_.borrow(signatures - wanted);
}

void SigningRules::leave_period_or_note_it() {
    if (moves_after_signing() && pace_.take(1, periods_left()) == 1)
        return key_.advance_to(Period{key_.period().value + 1}, scoped_progress());
    key_.note_signed_in_period();
    owed_from_ = key_.period();
    has_signed_ = true;
}

std::vector<Bytes> SigningRules::sign(std::span<const ByteView> statements) {
    if (statements.empty()) return {};
    if (key_.public_key().scheme()->single_sign()) wait_for_turn(statements.size());
    Withheld made;
    made.signatures.reserve(statements.size());
    mark_.guard([&] {
        // A long batch is signed in slices, so that it can be followed and stopped.
        constexpr std::size_t slice = 256;
        const Progress& progress = scoped_progress();
        for (std::size_t done = 0; done < statements.size(); done += slice) {
            if (progress && statements.size() > slice)
                progress({"signing", done, statements.size()});
            std::ranges::move(
                key_.sign_many(statements.subspan(done, std::min(slice, statements.size() - done))),
                std::back_inserter(made.signatures));
        }
        if (counts_and_signs_often(key_.public_key())) leave_period_or_note_it();
    });
    return made.release();
}

Bytes SigningRules::sign_revocation(ByteView statement) {
    std::vector<Bytes> made;
    const auto sign = [&] { made = key_.sign_many({&statement, 1}); };
    key_.public_key().scheme()->single_sign() ? mark_.guard(sign) : sign();
    return std::move(made.front());
}

void SigningRules::move_if_due() {
    if (owes_a_move() && pace_.take(1, periods_left()) == 1) move_if_owed();
}

void SigningRules::move_if_owed() {
    if (!owes_a_move()) return;
    key_.check_usable();
    const Period left = key_.period();
    key_.advance_to(Period{left.value + 1}, scoped_progress());
    // A move that was taken over may be that of a mere copy, which must not harm the original.
    if (has_signed_) mark_.note_left(left);
}

}  // namespace fsig::detail
