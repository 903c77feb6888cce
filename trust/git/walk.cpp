#include "trust/git/walk.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "src/encoding/text.hpp"
#include "src/fail.hpp"
#include "src/os/parallel.hpp"
#include "trust/git/objects.hpp"
#include "trust/git/repository.hpp"

namespace fsig {

using namespace detail;
using git::Status;

namespace {

/// What the good signatures on a commit and its ancestors show to have happened already.
struct Past {
    std::map<const TrustedKey*, Period> periods;
    Time began{};  // the latest start of a clock-bound period

    void add(const TrustedKey& trusted, Period period) {
        periods[&trusted] = std::max(periods[&trusted], period);
        if (const auto& schedule = trusted.key.schedule())
            began = std::max(began, schedule->start_of(period).value_or(max_time));
    }

    void add(const Past& other) {
        for (const auto& [key, period] : other.periods)
            periods[key] = std::max(periods[key], period);
        began = std::max(began, other.began);
    }

    /// Why a signature in that period cannot have come after all this.
    [[nodiscard]] std::optional<std::string> rules_out(const TrustedKey& trusted,
                                                       Period period) const {
        if (const auto own = periods.find(&trusted); own != periods.end() && own->second > period)
            return formatted("that key signed one of its ancestors in period {}",
                             own->second.value);
        const auto& schedule = trusted.key.schedule();
        const Time end =
            schedule ? schedule->start_of(Period{period.value + 1}).value_or(max_time) : max_time;
        if (end > began || !schedule) return std::nullopt;
        return formatted(
            "that period ended at {}, and one of its ancestors was signed no earlier than {}",
            to_text(end), to_text(began));
    }
};

/// Goes through a history from its roots, a batch of objects at a time.
class HistoryWalk {
public:
    /// Unless `checks_ancestors`, commits that are not judged are taken at their word. That can
    /// only make a descendant look out of order, so it settles every other case quickly.
    HistoryWalk(const Verifier& verifier, const Selection& selection, bool checks_ancestors)
        : verifier_(verifier), selection_(selection), checks_ancestors_(checks_ancestors) {}

    git::History run() {
        std::vector<Item> tags = read_tags();
        std::vector<std::string> tips = selection_.tips;
        for (const Item& tag : tags) {
            for (const std::string& target : tag.parents) {
                tips.push_back(target);
                ++waiting_[target].children;
            }
        }
        const std::string names = list_commits(tips);
        ProgressMeter meter("verifying the commits", count_);
        GitObjects objects(names);
        for (std::size_t left = count_; left > 0;) {
            std::vector<Item> batch;
            for (std::size_t bytes = 0;
                 left > 0 && batch.size() < batch_objects && bytes < batch_bytes; --left) {
                GitObject object = objects.next();
                if (object.type != "commit")
                    fail(Errc::storage, "git lists a commit that it cannot show");
                bytes += object.text.size();
                const bool is_judged = selection_.commits.contains(object.hash);
                batch.push_back({{}, parents_of(object.text), is_judged});
                batch.back().object = std::move(object);
            }
            judge(batch);
            meter.add(batch.size());
        }
        judge(tags);
        if (!missing_.empty() && !is_shallow())
            fail(Errc::storage,
                 "git hides the commit {}, as a file of grafts does, so the history cannot be "
                 "judged",
                 *missing_.begin());
        history_.missing_parents = missing_.size();
        return std::move(history_);
    }

    [[nodiscard]] bool may_have_been_misled() const {
        return is_out_of_order_ && has_trusted_a_claim_;
    }

private:
    static constexpr std::size_t batch_objects = 2048;
    static constexpr std::size_t batch_bytes = std::size_t{8} << 20;

    struct Item {
        GitObject object;
        std::vector<std::string> parents;  // or the commit that a tag leads to
        bool is_judged = true;
        std::string tag{};      // the name under which it was found
        bool is_named = false;  // a ref has that name, and not only a tag of this tag
        SignedObject split{};
        Digest data{};
    };

    /// A commit that some descendant has yet to ask about.
    struct Ancestor {
        std::size_t children = 0;
        bool is_seen = false;
        Past past;
    };

    std::vector<Item> read_tags() const {
        constexpr int max_depth = 8;
        std::vector<Item> all;
        std::vector<Selection::Tag> next = selection_.tags;
        for (int depth = 0; !next.empty(); ++depth) {
            if (depth > max_depth)
                fail(Errc::too_large, "tags of tags go at most {} deep", max_depth);
            std::string names;
            for (const auto& tag : next) names += tag.object + '\n';
            GitObjects objects(names);
            for (const auto& [name, hash] : std::exchange(next, {})) {
                Item& item = all.emplace_back(Item{
                    .object = objects.next(), .parents = {}, .tag = name, .is_named = depth == 0});
                if (item.object.type != "tag") item.object.text.clear();
                const auto target = header_values(item.object.text, "object");
                const auto type = header_values(item.object.text, "type");
                if (target.empty() || type.empty()) continue;
                if (type[0] == "commit")
                    item.parents.push_back(in_small_letters(std::string(target[0])));
                if (type[0] == "tag") next.push_back({name, std::string(target[0])});
            }
        }
        return all;
    }

    /// Returns their hashes, parents first.
    std::string list_commits(const std::vector<std::string>& tips) {
        if (tips.empty()) return "";
        const auto git = start_git(
            {"rev-list", "--topo-order", "--reverse", "--parents", "--stdin"}, as_lines(tips));
        std::string names;
        for (; const auto line = git->next(); ++count_) {
            const std::size_t digits = std::min(line->find(' '), line->size());
            names.append(*line, 0, digits) += '\n';
            for (std::size_t at = digits + 1; at < line->size(); at += digits + 1)
                ++waiting_[line->substr(at, digits)].children;
        }
        git->finish();
        return names;
    }

    void judge(std::vector<Item>& batch) {
        parallel_if_many(batch.size(), [&](std::size_t i) {
            Item& item = batch[i];
            item.split =
                split_signature(item.object.text, !item.tag.empty(), item.object.hash.size());
            item.data = hash_bytes(bytes_of(item.split.payload));
            item.object.text = std::string();
        });
        const auto is_checked = [&](const Item& item) {
            return item.split.signature && (item.is_judged || checks_ancestors_);
        };
        std::vector<SignedData> signed_data;
        for (const Item& item : batch) {
            if (is_checked(item)) signed_data.push_back({item.data, item.split.signature.value()});
        }
        const std::vector<Verification> results = verifier_.verify_many(signed_data);
        for (auto result = results.begin(); const Item& item : batch) {
            Past past = past_of(item);
            const auto& signature = item.split.signature;
            const TrustedKey* const trusted =
                signature ? verifier_.find(signature->fingerprint) : nullptr;
            git::Finding finding = item.split.fault;
            if (signature && is_checked(item)) {
                finding = rules_.judge(item.split.payload, *signature, *result);
                if (trusted != nullptr && result->period)
                    judge_place(item, *trusted, *result, past, finding);
                ++result;
            } else if (trusted != nullptr) {
                past.add(*trusted, signature->period);
                has_trusted_a_claim_ = true;
            }
            if (item.is_judged) record(item, std::move(finding));
            if (const auto own = waiting_.find(item.object.hash);
                own != waiting_.end() && item.tag.empty()) {
                own->second.is_seen = true;
                own->second.past = std::move(past);
            }
        }
    }

    /// The parents are those that the object itself names, whatever a shallow clone tells git.
    Past past_of(const Item& item) {
        Past past;
        for (const std::string& parent : item.parents) {
            const auto found = waiting_.find(parent);
            if (found == waiting_.end() || !found->second.is_seen) {
                if (item.is_judged) missing_.insert(parent);
                continue;
            }
            const bool is_last = --found->second.children == 0;
            if (is_last && past.periods.empty()) std::swap(past, found->second.past);
            past.add(found->second.past);
            if (is_last) waiting_.erase(found);
        }
        return past;
    }

    /// Applies the rules that go beyond one object, and adds it to `past` if it is good.
    void judge_place(const Item& item, const TrustedKey& trusted, const Verification& result,
                     Past& past, git::Finding& finding) {
        const Period period = result.period.value();
        const auto refuse = [&](Status status, std::string_view headline, const std::string& why) {
            if (status > finding.status) return;
            finding.status = status;
            finding.vouch = status == Status::other_name ? std::nullopt : result.vouch;
            finding.explanation = formatted("{}: signed by {} in period {}, but {}", headline,
                                            trusted.name, period.value, why);
            if (finding.vouch)
                finding.explanation +=
                    formatted("; if it is honest work, the keyring can list it in `vouched`, as {}",
                              to_hex(*finding.vouch));
        };
        if (const auto names = header_values(item.split.payload, "tag");
            item.is_named && (names.size() != 1 || names[0] != item.tag))
            refuse(Status::other_name, "OTHER NAME",
                   formatted("as the tag '{}'", names.empty() ? "" : names[0]));
        // The keepers' word on one object outweighs what its period suggests, and says nothing of
        // others.
        const KeyRules* const rules = verifier_.keyring().rules_of(trusted.key.fingerprint());
        if (rules != nullptr && result.vouch &&
            std::ranges::binary_search(rules->vouched, *result.vouch))
            return;
        if (const auto why = past.rules_out(trusted, period))
            refuse(Status::out_of_order, "OUT OF ORDER", *why);
        if (trusted.cutoff && selection_.pushed.contains(item.object.hash))
            refuse(Status::key_cut_off, "NOT TRUSTED",
                   "that key has a cutoff, so a push may add nothing that it has signed");
        if (finding.status == Status::good) past.add(trusted, period);
    }

    void record(const Item& item, git::Finding finding) {
        ++(item.tag.empty() ? history_.commits : history_.tags);
        history_.status = std::min(history_.status, finding.status);
        is_out_of_order_ |= finding.status == Status::out_of_order;
        if (finding.status == Status::good) {
            git::History::Tally& tally = history_.signers[finding.signer];
            ++tally.objects;
            tally.last_period = std::max(tally.last_period, finding.period.value());
        } else if (++history_.problem_count <= git::History::max_problems) {
            history_.problems.push_back({item.object.hash, item.tag, std::move(finding)});
        }
    }

    const Verifier& verifier_;
    const Selection& selection_;
    bool checks_ancestors_;
    ObjectRules rules_{verifier_};
    git::History history_{verifier_.keyring()};
    std::size_t count_ = 0;  // of the commits, with their ancestors
    std::unordered_map<std::string, Ancestor> waiting_;
    std::set<std::string> missing_;
    bool has_trusted_a_claim_ = false;
    bool is_out_of_order_ = false;
};

}  // namespace

git::History detail::judge_selection(const Keyring& keyring, const Selection& selection,
                                     const git::HistoryOptions& options) {
    // An expired keyring is said once, and not of every commit.
    const Verifier verifier(keyring, {.name_space = std::string(git::name_space),
                                      .allow_weak = options.allow_weak,
                                      .clock = options.clock,
                                      .allow_stale = true});
    HistoryWalk quick(verifier, selection, /*checks_ancestors=*/false);
    git::History history = quick.run();
    if (quick.may_have_been_misled())
        history = HistoryWalk(verifier, selection, /*checks_ancestors=*/true).run();
    if (const auto& version = keyring.version();
        version && !options.allow_stale && version->is_stale_at(now(options.clock)))
        history.status = std::min(history.status, Status::stale_keyring);
    return history;
}

}  // namespace fsig
