// Signed keyrings, policies, and git's objects.

#include "tests/fuzz/targets.hpp"
#include "trust/git/objects.hpp"
#include "trust/keyring_contents.hpp"
#include "trust/policy.hpp"
#include "trust/signed_keyring.hpp"

namespace {

const fsig::detail::VerifiedChain& fixture_chain() {
    static const auto chain = fsig::detail::VerifiedChain::read(
        FSIG_VECTORS "/../fixtures/keyring-v1/team.keyring", {}, false);
    return chain;
}

}  // namespace

/// The input is taken both as a whole payload and as one version's contents.
void fuzz::keyring(ByteView input) {
    using namespace fsig::detail;
    if (const auto chain = accepted([&] { return KeyringChain::decode(input); })) {
        require_same(chain->encode(), input);
        // Nothing but what the fixture's keeper has signed verifies under its pin.
        if (const auto good = accepted(
                [&] { return VerifiedChain(*chain, fixture_chain().chain().pin(), false); }))
            require(accepted([&] {
                        return good->check_agrees_with(fixture_chain()), true;
                    }).has_value(),
                    "it is no fork");
    }
    if (const auto opened = accepted([&] { return decode_contents(input, {}, {}); }))
        require_same(encode_contents(*opened), input);
}

void fuzz::policy(ByteView input) {
    using namespace fsig::detail;
    static const fsig::Keyring known = fixture_chain().newest();
    const auto with_policy = [](std::string_view text) {
        KeyringContents contents{
            {known.keys().begin(), known.keys().end()}, {}, parse_policy(text, known.keys())};
        contents.settle();
        return fsig::Keyring(std::make_shared<const KeyringContents>(std::move(contents)));
    };
    if (const auto parsed = accepted([&] { return with_policy(fsig::text_of(input)); }))
        require(fsig::changes_between(parsed, with_policy(policy_text(*parsed))).empty(),
                "it is written back with the same meaning");
}

void fuzz::git_object(ByteView input) {
    static const fsig::Verifier verifier(fixture_chain().newest(), {.name_space = "git"});
    for (const bool is_tag : {false, true}) {
        const auto split = fsig::detail::split_signature(fsig::text_of(input), is_tag, 40);
        if (split.signature)
            require(fsig::git::judge(verifier, split.payload, *split.signature).status !=
                        fsig::git::Status::good,
                    "the fixture's keys have signed no commit");
    }
}
