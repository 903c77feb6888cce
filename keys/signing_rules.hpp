#pragma once

#include "keys/pace.hpp"
#include "keys/store/mark.hpp"

namespace fsig::detail {

/// The stage of progress that a call reports while it waits for the pace.
inline constexpr std::string_view waiting_for_turn = "waiting for the key's next period";

/// What happens to a key around its signatures: an old copy is refused, and a counting key leaves
/// the period that it has signed in, as fast as its pace allows.
///
/// If the pace allows no move, a key that can sign many times stays in its period, and *owes* the
/// move. A single-sign key cannot, so its caller waits.
class SigningRules {
public:
    /// `key` must outlive this.
    explicit SigningRules(KeyHolder& key) : key_(key), mark_(key), pace_(periods_left()) {}

    [[nodiscard]] const Mark& mark() const { return mark_; }
    void set_periods_per_minute(std::uint32_t periods) { pace_.set_per_minute(periods); }
    /// It is 0 for a key that signing does not move.
    [[nodiscard]] double periods_per_minute() const;

    /// From now on the key signs for callers that may flood it. It also takes over any move that
    /// an earlier signer still owed.
    void begin_serving();

    /// Signs in the current period, or in one period for each statement if the key is single-sign.
    /// The key's new state and its mark are on disk before this returns.
    [[nodiscard]] std::vector<Bytes> sign(std::span<const ByteView> statements);
    /// Never waits for the pace. A key that can sign many times stays as it is, and may be an old
    /// copy, since recovery keys are backed up.
    [[nodiscard]] Bytes sign_revocation(ByteView statement);

    /// Makes the move that the key owes, if there is one and the pace allows it.
    void move_if_due();
    /// Makes that move whatever the pace says.
    void move_if_owed();

private:
    [[nodiscard]] std::uint64_t periods_left() const;
    [[nodiscard]] bool moves_after_signing() const;
    [[nodiscard]] bool owes_a_move() const;
    void wait_for_turn(std::size_t signatures);
    void leave_period_or_note_it();

    KeyHolder& key_;
    Mark mark_;
    Pace pace_;
    bool is_serving_ = false;
    std::optional<Period> owed_from_;
    bool has_signed_ = false;  // whether this object's own signature made the key owe a move
};

}  // namespace fsig::detail
