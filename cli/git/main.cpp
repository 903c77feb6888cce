#include <unistd.h>

#include <CLI/CLI.hpp>

#include "cli/git/protocol.hpp"
#include "cli/terminal/help.hpp"

namespace cli {
namespace {

constexpr const char* git_examples = R"(Examples:
  fsig git setup -k ~/alice.key --keyring ~/team      makes git run this program
  git commit
  git log --show-signature

Git runs this program with the flags above, so you do not need to. If the key has a passphrase, it
asks on the terminal, or reads the file that the setting fsig.passphraseFile names.)";

Exit serve_git(int argc, const char* const* argv) {
    StatusLines status;
    std::string key;
    std::vector<std::string> files;
    CLI::App app("Signs and verifies git's commits and tags with fsig keys.", "fsig-git");
    terminal::add_program_flags(app);
    app.footer(git_examples);
    app.add_option("--status-fd", status.descriptor,
                   "Write status lines for git to descriptor 1 or 2")
        ->check(CLI::Range(1, 2).description(""))
        ->type_name("N");
    app.add_flag("-b,-s,-a,--detach-sign,--sign,--armor")
        ->description("Make a detached signature as text, the only kind");
    // Eclipse and other callers of gpg add these.
    app.add_flag("--batch,--no-tty")->description("Accepted as gpg accepts them, with no effect");
    app.add_option("--keyid-format", "Accepted with no effect: a key's id is its fingerprint")
        ->expected(1)
        ->type_name("FORMAT");
    app.add_option("-o,--output", "Only -, since the signature goes to standard output")
        ->expected(1)
        ->check(CLI::IsMember({"-"}).description(""))
        ->type_name("FILE");
    const CLI::Option* sign =
        app.add_option("-u,--local-user", key,
                       "Sign standard input with this key file or agent's socket")
            ->type_name("KEY");
    const CLI::Option* verify =
        app.add_option("--verify", files,
                       "Check this signature on this object; - is standard input")
            ->expected(2)
            ->type_name("FILE");
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& request) {
        answer(app, request);
        return Exit::done;
    } catch (const CLI::ParseError& error) {
        wrong_usage("{}; see `fsig-git --help`", error.what());
    }
    if (sign->empty() == verify->empty())
        wrong_usage("git runs this program, to sign or to verify; see `fsig-git --help`");
    // While git signs, it reads standard error itself. It never shows warnings, and older versions
    // do not show errors either.
    if (status.descriptor == STDERR_FILENO && isatty(STDERR_FILENO) == 0)
        terminal::copy_of_problems = std::fopen("/dev/tty", "r+e");
    return verify->empty() ? sign_git_object(key, status)
                           : verify_git_object(files.at(0), files.at(1), status);
}

}  // namespace
}  // namespace cli

int main(int argc, char** argv) {
    terminal::program_name = "fsig-git";
    return cli::run_program(argc, argv, cli::serve_git);
}
