#pragma once

#include "fsig/git_history.hpp"

/// What a commit or a tag says, and the rules for one of them alone.
namespace fsig::detail {

/// The values of the lines before the message that start with `name` and a space.
[[nodiscard]] std::vector<std::string_view> header_values(std::string_view object,
                                                          std::string_view name);

/// As git reads them: only straight after the tree, and in either case.
[[nodiscard]] std::vector<std::string> parents_of(std::string_view commit);

struct SignedObject {
    std::string payload;  ///< what was signed
    std::optional<Signature> signature{};
    git::Finding fault{};  ///< why there is none
};

/// Takes the signature out of a commit or a tag. `hash_digits` tells which hash the repository
/// uses.
[[nodiscard]] SignedObject split_signature(std::string_view object, bool is_tag,
                                           std::size_t hash_digits);

/// Applies the policy to the result of verifying an object's signature.
class ObjectRules {
public:
    /// `verifier` must outlive this.
    explicit ObjectRules(const Verifier& verifier);

    /// A good object gets no explanation.
    [[nodiscard]] git::Finding judge(std::string_view payload, const Signature& signature,
                                     const Verification& result) const;

private:
    [[nodiscard]] std::optional<std::string> wrong_address(std::string_view payload,
                                                           const KeyRules& rules) const;

    const Verifier& verifier_;
    std::multimap<std::string_view, std::string_view> members_;  // by their addresses
};

}  // namespace fsig::detail
