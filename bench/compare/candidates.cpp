#include "bench/compare/candidates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "bench/compare/plugins.hpp"
#include "bench/rivals/rivals.hpp"
#include "src/messages.hpp"

namespace bench {
namespace {

/// The job as one scheme would do it: a single-sign key spends a period on every signature.
Job as_done_by(Job job, bool single_sign) {
    if (!single_sign || job.signatures <= 1) return job;
    for (std::uint64_t* periods : {&job.needed, &job.expected}) {
        const double many = std::ceil(static_cast<double>(*periods) * job.signatures);
        *periods = many < 0x1p64 ? static_cast<std::uint64_t>(many) : ~std::uint64_t{0};
    }
    job.signatures = 1;
    return job;
}

void sort_and_break_ties(std::vector<Candidate>& candidates) {
    std::ranges::stable_sort(candidates, {}, &Candidate::seconds);
    const auto others = std::ranges::find_if(candidates, [&](const Candidate& candidate) {
        return candidate.seconds > tie_ratio * candidates.front().seconds;
    });
    const std::span tied(candidates.begin(), others);
    for (Candidate& candidate : tied) candidate.tied = tied.size() > 1;
    std::ranges::sort(tied, {}, [](const Candidate& candidate) {
        return std::tuple(candidate.is_weaker(), candidate.costs.signature_bytes,
                          candidate.label());
    });
}

/// Gathers the candidates. Each one that may suit the job gets a model: the scheme itself or a
/// smaller one like it, which is timed in its place.
class Field {
public:
    Field(const Job& job, const Advice& limits, const Common& common)
        : job_(job), limits_(limits), common_(common), ml_dsa_missing_(ml_dsa_problem()) {}

    void add_families(const std::string& leaf, std::initializer_list<Family> families) {
        const Job job = as_done_by(job_, fsig::make_scheme(leaf)->single_sign());
        const auto depth = std::max(1U, static_cast<unsigned>(std::bit_width(job.needed - 1)));
        for (const Family family : families) {
            if (family == Family::isum && depth == 64) continue;
            add(member_name(family, depth, leaf),
                [&] { return model_for(family, depth, leaf, common_.quick ? 0.05 : 0.5); });
        }
    }

    void add(const std::string& name, const std::function<Subject()>& make_model = {},
             std::optional<fsig::Profile> profile = {}) {
        Candidate candidate{name, profile.value_or(common_.profile)};
        const bool single_sign =
            subject_named(name, candidate.profile, fsig::PeriodCount{2}).scheme->single_sign();
        candidate.single_sign = single_sign;
        const Job job = as_done_by(job_, single_sign);
        if (fsig::parameter_use(name) != fsig::ParameterUse::never) {
            // Asked for a power of two, a setup gives two periods fewer, so ask for one more then.
            candidate.setup_periods = fsig::setup_periods(
                fsig::PeriodCount{std::min(job.needed + (std::has_single_bit(job.needed) ? 1 : 0),
                                           fsig::max_setup_periods.value)});
        }
        const Subject real = subject_named(name, candidate.profile,
                                           candidate.setup_periods.value_or(fsig::PeriodCount{}));
        const std::string objection = objection_to(*real.scheme, job);
        if (objection.empty()) {
            entries_.push_back({candidate, real.scheme, job});
            models_.push_back(make_model ? make_model() : real);
        } else {
            ranking_.excluded.emplace_back(candidate, objection);
        }
    }

    [[nodiscard]] Ranking rank() {
        for (const char* leaf :
             {"ed25519", "ecdsa-p256", "rsa-3072", "rsa-2048", "ml-dsa-44", "wots-sha256"}) {
            // WOTS+ signs only once, so it is the plain signature to compare with only if no other
            // is allowed and available.
            const bool wots = leaf[0] == 'w';
            if (wots ? limits_.post_quantum && ml_dsa_missing_
                     : objection_to_parts(*fsig::make_scheme(leaf)).empty())
                models_.push_back(subject_named(leaf));
        }
        auto lives = measure(models_, common_.quick ? Effort{1, 33, 0.1} : Effort{5, 129, 0.3});
        for (Lifetime& life : lives) {
            if (limits_.cached) life.verify = life.verify_cached;
        }

        for (std::size_t i = 0; i < entries_.size(); ++i) {
            auto& [candidate, scheme, job] = entries_[i];
            candidate.costs = project(lives[i], *scheme, job.expected);
            candidate.caches = lives[i].caches;
            if (candidate.setup_periods) add_private_setup(candidate);
            candidate.seconds =
                m3_star(candidate.costs.costs(job.expected), job.verifications, job.signatures);
            const double worst = project(lives[i], *scheme, job.needed).worst_update.value;
            if (limits_.no_trusted_setup && candidate.setup_seconds > fsig::max_keygen_seconds) {
                ranking_.excluded.emplace_back(candidate,
                                               "a private setup would take " +
                                                   fsig::describe_seconds(candidate.setup_seconds));
            } else if (worst > limits_.most_update_seconds.value_or(HUGE_VAL)) {
                ranking_.excluded.emplace_back(
                    candidate, "its worst update takes " + fsig::describe_seconds(worst));
            } else if (limits_.most_update_seconds && lives[i].walked < job.needed &&
                       !states_its_costs(*scheme, job.needed)) {
                ranking_.excluded.emplace_back(
                    candidate, "it does not estimate its updates, so its worst is not known");
            } else {
                ranking_.suitable.push_back(candidate);
            }
        }
        sort_and_break_ties(ranking_.suitable);

        for (const Lifetime& leaf : std::span(lives).subspan(entries_.size())) {
            const fsig::Scheme& scheme = *leaf.subject.scheme;
            const double for_each_key =
                scheme.single_sign() ? 1 : job_.signatures * static_cast<double>(job_.expected);
            const double seconds =
                m3(project(leaf, scheme, 1).costs(1), job_.verifications, for_each_key);
            if (seconds < ranking_.plain_seconds) {
                ranking_.plain_name = scheme.name();
                ranking_.plain_seconds = seconds;
            }
        }
        return ranking_;
    }

private:
    /// Times a setup, and adds that to the candidate's keygen if it may not share one.
    void add_private_setup(Candidate& candidate) {
        const std::pair sizes(candidate.profile.modulus_bits, candidate.profile.prime_bits);
        if (!setups_.contains(sizes)) setups_.emplace(sizes, small_setup(candidate.profile));
        const Figure setup = setup_time(setups_.at(sizes), candidate.setup_periods.value());
        candidate.setup_seconds = setup.value;
        if (limits_.no_trusted_setup) candidate.costs.keygen = candidate.costs.keygen + setup;
    }

    [[nodiscard]] std::string objection_to_parts(const fsig::Scheme& scheme) const {
        if (limits_.post_quantum && !scheme.post_quantum()) return "it is not post-quantum";
        if (ml_dsa_missing_ && scheme.name().find("ml-dsa") != std::string::npos)
            return "it needs OpenSSL 3.5";
        return "";
    }

    [[nodiscard]] std::string objection_to(const fsig::Scheme& scheme, const Job& job) const {
        if (rivals::has_rival(scheme)) return "only the benchmark has it, so no key can use it";
        if (std::string objection = objection_to_parts(scheme); !objection.empty())
            return objection;
        if (scheme.weakness()) return "it would be weak";
        if (scheme.periods().value < job.needed)
            return fmt::format("it has {} periods, and needs {}", scheme.periods().value,
                               job.needed);
        if (scheme.estimate().keygen_seconds > fsig::max_keygen_seconds)
            return "its keygen would take over an hour";
        const std::size_t bytes = std::max(scheme.signature_bytes({}),
                                           scheme.signature_bytes(fsig::Period{job.needed - 1}));
        return bytes > limits_.most_signature_bytes.value_or(bytes)
                   ? fmt::format("its signatures reach {} bytes", bytes)
                   : "";
    }

    struct Entry {
        Candidate candidate;
        fsig::SchemePtr scheme;
        Job job;
    };

    Job job_;
    const Advice& limits_;
    const Common& common_;
    bool ml_dsa_missing_;
    std::vector<Entry> entries_;
    std::vector<Subject> models_;  // one for each entry, and then the plain signatures
    std::map<std::pair<unsigned, unsigned>, TimedSetup> setups_;
    Ranking ranking_;
};

}  // namespace

bool Candidate::is_weaker() const {
    return name.find("sa-2048") != std::string::npos ||
           (setup_periods && profile.modulus_bits < 3072);
}

std::string Candidate::label() const {
    return setup_periods && profile != fsig::Profile{}
               ? fmt::format("{} at {}", name, profile.name())
               : name;
}

Ranking rank(const Job& job, const Advice& command, const Common& common) {
    Field field(job, command, common);
    for (const std::string& name : command.schemes) field.add(name);
    for (const char* name : {"hw-ro", "hw-std", "hw-hybrid"}) {
        field.add(name);
        if (!command.has_profile) field.add(name, {}, fsig::Profile::named("rsa2048"));
    }
    for (const std::string& name : loaded_schemes()) {
        if (fsig::make_scheme(name)->periods().value > 1) {
            field.add(name);
        } else {
            field.add_families(name, {Family::isum, Family::product, Family::mmm});
        }
    }
    for (const char* leaf : {"ed25519", "ecdsa-p256"})
        field.add_families(leaf, {Family::isum, Family::product, Family::bmtree, Family::mmm});
    for (const char* leaf : {"rsa-3072", "rsa-2048", "ml-dsa-44", "wots-sha256"}) {
        if (command.has_profile && common.profile.modulus_bits > 2048 &&
            leaf == std::string("rsa-2048"))
            continue;
        field.add_families(leaf, {Family::isum, Family::product, Family::mmm});
    }
    return field.rank();
}

}  // namespace bench
