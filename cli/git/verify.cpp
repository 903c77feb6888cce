#include <charconv>

#include "cli/git/protocol.hpp"

namespace cli {

namespace {

/// Git 2.39 aborts on `--format=%GT` unless it has been given some level of trust.
constexpr std::string_view no_trust = "TRUST_NEVER 0 shell";

/// The date in a line "committer NAME <ADDRESS> SECONDS ZONE". Git's commands disagree about which
/// date an odd line holds, so any line that is not in just this form has none.
std::optional<fsig::Time> date_in(std::string_view line) {
    line.remove_prefix(std::min(line.find('>'), line.size()));
    if (!line.starts_with("> ")) return std::nullopt;
    std::uint64_t seconds = 0;
    const char* const last = line.data() + line.size();
    const auto [end, error] = std::from_chars(line.data() + 2, last, seconds);
    const std::string_view zone(end, last);
    if (error != std::errc{} || !(zone.starts_with(" +") || zone.starts_with(" -")) ||
        zone.size() != 6 || zone.find_first_not_of("0123456789", 2) != std::string::npos ||
        std::cmp_greater(seconds, fsig::max_time.time_since_epoch().count()))
        return std::nullopt;
    return fsig::Time(fsig::Duration(seconds));
}

/// A thief can give a commit any date, but can sign it only in a period after the theft. An
/// author's date is not compared, since an honest rebase keeps that.
void warn_about_dates(std::string_view object, const fsig::Schedule& schedule,
                      fsig::Period period) {
    const fsig::Time start = schedule.start_of(period).value_or(fsig::max_time);
    for (std::string_view rest = object.substr(0, object.find("\n\n")); !rest.empty();) {
        const std::string_view line = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
        if (!line.starts_with("committer ") && !line.starts_with("tagger ")) continue;
        const std::optional<fsig::Time> date = date_in(line);
        if (date && *date >= start - fsig::max_clock_skew &&
            *date < start + schedule.length + fsig::max_clock_skew)
            continue;
        complain("WARNING: its own date{} outside the period in which it was signed",
                 date ? ", " + fsig::to_text(*date) + ", lies" : " cannot be read, and may lie");
    }
}

Exit report_to_git(const fsig::Signature& signature, fsig::ByteView object,
                   const StatusLines& status) {
    using fsig::git::Status;
    const fsig::Verifier verifier(fsig::git::KeyringSource::from_settings().read(),
                                  {.name_space = std::string(fsig::git::name_space)});
    const fsig::git::Finding finding = fsig::git::judge(verifier, fsig::text_of(object), signature);
    const fsig::TrustedKey* trusted = verifier.find(signature.fingerprint);
    const std::string id = fsig::to_hex(signature.fingerprint);
    const std::string name = trusted != nullptr ? trusted->name : "";

    const auto& version = verifier.keyring().version();
    complain("{}{}", finding.explanation,
             version ? fmt::format(" (keyring {})", version->text()) : "");
    switch (finding.status) {
    case Status::good:
        status.print(fmt::format("GOODSIG {} {}", id, name));
        status.print(fmt::format("VALIDSIG {0} 1970-01-01 0 0 0 0 0 8 00 {0}", id));
        break;
    case Status::after_cutoff:
        // Git shows R for this, and refuses it. Some versions of git accept an EXPKEYSIG.
        status.print(fmt::format("REVKEYSIG {} {}", id, name));
        break;
    case Status::other_key:
    case Status::from_future:
    case Status::stale_keyring:
        status.print(fmt::format("ERRSIG {} 0 8 00 0 9", id));
        break;
    default:
        status.print(fmt::format("BADSIG {} {}", id, name));
    }
    status.print(finding.status == Status::good ? "TRUST_ULTIMATE 0 shell" : no_trust);
    if (trusted != nullptr && finding.period && trusted->key.schedule())
        warn_about_dates(fsig::text_of(object), *trusted->key.schedule(), signature.period);
    return exit_for(finding.status);
}

}  // namespace

Exit verify_git_object(const std::string& signature_file, const std::string& object_file,
                       const StatusLines& status) try {
    status.print("NEWSIG");
    const fsig::Bytes object =
        fsig::read_bytes(input_path(object_file), fsig::git::max_object_bytes);
    const fsig::Bytes text =
        fsig::read_bytes(input_path(signature_file), fsig::max_public_file_bytes);
    const auto signature = fsig::git::parse_signature(fsig::text_of(text));
    if (!signature) {
        throw fsig::Error(fsig::Errc::unsupported,
                          "this is not an fsig signature; if it is a real X.509 one, check it with "
                          "`git -c gpg.x509.program=gpgsm`");
    }
    return report_to_git(*signature, object, status);
} catch (const fsig::Error& error) {
    // Git shows E, for a signature that could not be checked.
    status.print("ERRSIG 0 0 8 00 0 4");
    status.print(no_trust);
    complain("{}", error.what());
    return error.code() == fsig::Errc::bad_keyring ? Exit::not_verified : Exit::bad_input;
}

}  // namespace cli
