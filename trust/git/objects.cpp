#include "trust/git/objects.hpp"

#include "src/encoding/text.hpp"
#include "src/fail.hpp"

namespace fsig {

using namespace detail;
using git::Status;

namespace {

constexpr auto nowhere = std::string_view::npos;

/// Where the signature lies in a commit, with its header's name, or in a tag.
std::pair<std::size_t, std::size_t> place_of_signature(std::string_view object, bool is_tag,
                                                       std::string_view header) {
    if (is_tag) {
        const std::size_t before = object.rfind("\n-----BEGIN ");
        return {before == nowhere ? nowhere : before + 1, object.size()};
    }
    const std::string_view headers = object.substr(0, object.find("\n\n"));
    const std::size_t before = headers.rfind(header);
    if (before == nowhere) return {nowhere, nowhere};
    std::size_t end = before;
    do {
        end = std::min(object.find('\n', end + 1), object.size() - 1);
    } while (end + 1 < object.size() && object[end + 1] == ' ');
    // If it could be moved, anyone could make a new commit of a signed one. Among the parents, it
    // would even hide the later ones from git.
    if (end < headers.size() && end + 1 < object.size()) return {nowhere, nowhere};
    return {before + 1, end + 1};
}

Status status_for(Verdict verdict) {
    return std::array{Status::invalid,       Status::other_key,    Status::other_namespace,
                      Status::not_allowed,   Status::after_cutoff, Status::from_future,
                      Status::stale_keyring, Status::good}
        .at(static_cast<std::size_t>(verdict));
}

}  // namespace

std::vector<std::string_view> detail::header_values(std::string_view object,
                                                    std::string_view name) {
    std::vector<std::string_view> values;
    for (std::string_view rest = object.substr(0, object.find("\n\n")); !rest.empty();) {
        const std::string_view line = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
        if (line.starts_with(name) && line.substr(name.size()).starts_with(' '))
            values.push_back(line.substr(name.size() + 1));
    }
    return values;
}

std::vector<std::string> detail::parents_of(std::string_view commit) {
    constexpr std::string_view mark = "\nparent ";
    std::vector<std::string> parents;
    for (std::size_t at = commit.find('\n');
         at != nowhere && commit.substr(at).starts_with(mark);) {
        const std::size_t start = at + mark.size();
        at = commit.find('\n', start);
        parents.push_back(in_small_letters(std::string(commit.substr(start, at - start))));
    }
    return parents;
}

// Git also leaves out of the payload any further header that is named like a signature. Here it
// stays in, so that nobody can add one and make a new commit of a signed one.
SignedObject detail::split_signature(std::string_view object, bool is_tag,
                                     std::size_t hash_digits) {
    const std::string_view header = hash_digits == 40 ? "\ngpgsig " : "\ngpgsig-sha256 ";
    const auto [start, end] = place_of_signature(object, is_tag, header);
    if (start == nowhere) return {"", {}, {Status::not_signed, "NOT SIGNED"}};
    SignedObject split{std::string(object.substr(0, start)).append(object.substr(end))};
    std::string text;
    for (std::size_t at = start + (is_tag ? 0 : header.size() - 1); at < end;) {
        const std::size_t next = std::min(object.find('\n', at), end - 1) + 1;
        text += object.substr(at, next - at);
        at = next + (is_tag ? 0 : 1);
    }
    try {
        if (text.starts_with("-----BEGIN SIGNED MESSAGE"))
            split.signature = git::parse_signature(text);
        if (!split.signature)
            split.fault = {Status::not_signed, "NOT SIGNED with fsig, but in some other way"};
    } catch (const Error& error) {
        split.fault = {Status::invalid, formatted("BAD signature: {}", error.what())};
    }
    return split;
}

ObjectRules::ObjectRules(const Verifier& verifier) : verifier_(verifier) {
    const auto& policy = verifier.keyring().policy();
    if (!policy) return;
    for (const auto& [fingerprint, rules] : policy->rules) {
        for (const std::string& email : rules.emails) members_.emplace(email, rules.member);
    }
}

std::optional<std::string> ObjectRules::wrong_address(std::string_view payload,
                                                      const KeyRules& rules) const {
    if (members_.empty()) return std::nullopt;
    // Git's commands disagree about which address an odd line holds, so such a line has none.
    const auto lines =
        header_values(payload, payload.starts_with("object ") ? "tagger" : "committer");
    const std::string_view line = lines.size() == 1 ? lines[0] : "";
    const std::size_t open = line.find('<');
    const std::size_t close = line.find('>');
    if (close == nowhere || open > close || open != line.rfind('<') || close != line.rfind('>') ||
        payload.substr(0, payload.find("\n\n")).find('\0') != nowhere)
        return "its address cannot be read";
    const std::string address =
        in_small_letters(std::string(trimmed(line.substr(open + 1, close - open - 1))));
    const auto [first, end] = members_.equal_range(address);
    const bool is_own = rules.emails.empty()
                            ? first == end || std::any_of(first, end,
                                                          [&](const auto& each) {
                                                              return each.second == rules.member;
                                                          })
                            : std::ranges::binary_search(rules.emails, address);
    if (is_own) return std::nullopt;
    return formatted("the keyring's policy does not give that key the address <{}>", address);
}

git::Finding ObjectRules::judge(std::string_view payload, const Signature& signature,
                                const Verification& result) const {
    git::Finding finding{.status = status_for(result.verdict), .period = result.period};
    if (!result.good()) finding.explanation = verifier_.explain(signature, result);
    if (!result.period) return finding;
    finding.signer = verifier_.find(signature.fingerprint)->name;
    const KeyRules* const rules = verifier_.keyring().rules_of(signature.fingerprint);
    const auto problem = rules != nullptr && finding.status > Status::other_address
                             ? wrong_address(payload, *rules)
                             : std::nullopt;
    if (problem) {
        finding.status = Status::other_address;
        finding.explanation = formatted("OTHER ADDRESS: signed by {} in period {}, but {}",
                                        finding.signer, signature.period.value, *problem);
    }
    if (finding.status == Status::after_cutoff) finding.vouch = result.vouch;
    return finding;
}

git::Finding git::judge(const Verifier& verifier, std::string_view payload,
                        const Signature& signature) {
    Finding finding = ObjectRules(verifier).judge(
        payload, signature, verifier.verify(hash_bytes(bytes_of(payload)), signature));
    if (finding.status == Status::good)
        finding.explanation = verifier.explain(signature, Verdict::good);
    return finding;
}

std::string_view git::name_of(Status status) {
    return std::array{"not-signed",   "invalid",       "other-key",   "other-namespace",
                      "not-allowed",  "other-address", "other-name",  "out-of-order",
                      "after-cutoff", "key-cut-off",   "from-future", "stale-keyring",
                      "good"}
        .at(static_cast<std::size_t>(status));
}

}  // namespace fsig
