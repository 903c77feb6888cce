#include <bit>

#include "schemes/generic/certified.hpp"
#include "schemes/generic/compositions.hpp"

namespace fsig::detail {
namespace {

/// product(A,B): a key of B for each period of A.
class Product final : public Certified {
public:
    Product(std::string name, const SchemePtr& a, const SchemePtr& b)
        : Product(std::move(name), a, b, saved_in_upper(*a, *b, Period{max_count - 1})) {}

    [[nodiscard]] double bytes_saved_by_stopping(Period last) const override {
        // In iprod the parts are one object, and asking it twice would take exponential time.
        if (a_ == b_ && last.value < b_->periods().value - 1)
            return std::max(0.0,
                            2 * detail::bytes_saved_by_stopping(*b_, std::max(last, Period{1})) -
                                already_saved_);
        return saved_in_upper(*a_, *b_, last) - already_saved_ +
               detail::bytes_saved_by_stopping(*b_, last);
    }

    [[nodiscard]] Place locate(Period period) const override {
        return {period.value / b_->periods().value, Period{period.value % b_->periods().value}};
    }
    [[nodiscard]] const Scheme& lower(std::uint64_t /*epoch*/) const override { return *b_; }

private:
    Product(std::string name, const SchemePtr& a, const SchemePtr& b, double saved)
        : Certified(less_by(saved, facts_of(std::move(name),
                                            capped_product(a->periods().value, b->periods().value),
                                            *a, *b, *b)),
                    a, a->periods().value),
          a_(a),
          b_(b),
          already_saved_(saved) {}

    /// The upper key is one period ahead of the epoch that it last certified.
    static double saved_in_upper(const Scheme& a, const Scheme& b, Period last) {
        return detail::bytes_saved_by_stopping(a, Period{last.value / b.periods().value + 1});
    }

    static Facts less_by(double bytes, Facts facts) {
        facts.largest_secret_bytes -= bytes;
        return facts;
    }

    SchemePtr a_;
    SchemePtr b_;
    double already_saved_;  // left out of `largest_secret_bytes`
};

/// mmm(A): epoch i is isum(i,A). For each leaf that a key uses, it builds two leaves of the next
/// epoch's tree.
class Mmm final : public Certified {
public:
    using Trees = std::vector<std::shared_ptr<const IteratedSum>>;

    Mmm(std::string name, const SchemePtr& upper, const Scheme& a, Trees trees)
        : Certified(facts_of(std::move(name), max_count, *upper, *trees.front(), *trees.back(),
                             Sweep::largest_bytes(trees.back()->depth(), 0)),
                    upper, trees.size()),
          leaf_periods_(a.periods().value),
          trees_(std::move(trees)) {}

    [[nodiscard]] Place locate(Period period) const override {
        return locate_in_doubling_epochs(period, leaf_periods_);
    }
    [[nodiscard]] const Scheme& lower(std::uint64_t epoch) const override { return *trees_[epoch]; }

    [[nodiscard]] double bytes_saved_by_stopping(Period last) const override {
        return largest_part_bytes(*trees_.back()) - largest_part_bytes(*trees_[locate(last).epoch]);
    }

    [[nodiscard]] Preparation preparation(Place place) const override {
        if (place.epoch + 1 == trees_.size()) return {};
        return {trees_[place.epoch + 1].get(), 2 * (place.period.value / leaf_periods_)};
    }

private:
    std::uint64_t leaf_periods_;
    Trees trees_;
};

}  // namespace

Composition::Facts Certified::facts_of(std::string name, std::uint64_t periods, const Scheme& upper,
                                       const Scheme& first, const Scheme& largest,
                                       double prepared_bytes) {
    const auto seeds = static_cast<unsigned>(std::bit_width(upper.periods().value - 1));
    const double proof_bytes =
        upper.estimate().largest_signature_bytes + static_cast<double>(largest.public_key_bytes());
    const Period after_first{upper.periods().value > 1 ? 1U : 0U};
    return {std::move(name),
            periods,
            first.single_sign(),
            either_weakness(upper, first),
            upper.public_key_bytes(),
            {derive_seconds(upper, after_first) + first.estimate().keygen_seconds,
             proof_bytes + largest.estimate().largest_signature_bytes},
            static_cast<double>(seeds * seed_bytes) +
                (after_first.value == 0 ? 0 : largest_part_bytes(upper)) + proof_bytes +
                largest_part_bytes(largest) + prepared_bytes,
            upper.post_quantum() && first.post_quantum()};
}

Certified::Place Certified::locate_in_doubling_epochs(Period period, std::uint64_t first_periods) {
    const std::uint64_t leaf = period.value / first_periods;
    const std::uint64_t before = std::bit_floor(leaf + 1) - 1;  // leaves of earlier epochs
    return {static_cast<std::uint64_t>(std::popcount(before)),
            Period{period.value - before * first_periods}};
}

SchemePtr make_product(const SchemePtr& a, const SchemePtr& b) {
    std::string name = formatted("product({},{})", a->name(), b->name());
    return std::make_shared<const Product>(std::move(name), a, b);
}

SchemePtr make_iterated_product(unsigned squarings, const SchemePtr& a) {
    SchemePtr scheme = make_sum(a, a);
    for (unsigned n = 1; n <= squarings; ++n) {
        scheme = std::make_shared<const Product>(formatted("iprod({},{})", n, a->name()), scheme,
                                                 scheme);
    }
    return scheme;
}

SchemePtr make_mmm(const SchemePtr& a) {
    return make_mmm_under(formatted("mmm({})", a->name()), make_iterated_sum(mmm_upper_depth, a),
                          a);
}

SchemePtr make_mmm_under(std::string name, const SchemePtr& upper, const SchemePtr& a) {
    Mmm::Trees trees;
    for (unsigned depth = 0; depth < 1U << mmm_upper_depth; ++depth) {
        trees.push_back(std::make_shared<const IteratedSum>(depth, a));
    }
    return std::make_shared<const Mmm>(std::move(name), upper, *a, std::move(trees));
}

}  // namespace fsig::detail
