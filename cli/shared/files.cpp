#include "cli/shared/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace cli {

std::pair<std::string, std::string> key_files(const std::string& name) {
    if (const std::string stem = std::filesystem::path(name).filename();
        stem.empty() || stem == "." || stem == ".." || name == standard_stream ||
        stem.ends_with(".key") || stem.ends_with(".pub")) {
        wrong_usage(
            "-o: '{}' cannot be the key's name; give a name such as alice, for alice.key and "
            "alice.pub",
            name);
    }
    return {name + ".key", name + ".pub"};
}

void check_destination(const std::string& file, bool force, fsig::FileKind kind) {
    if (file != standard_stream) return fsig::check_output(file, overwrite_if(force), kind);
    if ((fcntl(STDOUT_FILENO, F_GETFL) & O_ACCMODE) == O_RDONLY) {
        throw fsig::Error(fsig::Errc::storage, "standard output: it is not open for writing");
    }
}

std::string identity(const std::string& file) {
    std::error_code error;
    const auto resolved =
        std::filesystem::weakly_canonical(std::filesystem::absolute(file, error), error);
    return error ? file : resolved.string();
}

void check_proof_destination(const std::string& file, const std::string& parameter_file,
                             bool replace) {
    if (file != standard_stream && parameter_file != standard_stream &&
        identity(file) == identity(parameter_file))
        wrong_usage("{}: cannot hold both the parameters and their proof", file);
    check_destination(file, replace, fsig::FileKind::setup_proof);
}

void print_instead_of_stdout(std::string_view text) {
    complain("standard output: cannot write it: {}; it follows here instead",
             std::generic_category().message(errno));
    static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

bool save_or_print(const std::string& file, std::string_view text, bool force) {
    if (file != standard_stream) {
        try {
            fsig::write_file(file, text, overwrite_if(force));
            return true;
        } catch (const fsig::Error& error) {
            complain("{}; it follows on standard output instead", error.what());
        }
    }
    if (print_verbatim(text)) return file == standard_stream;
    print_instead_of_stdout(text);
    std::clearerr(stdout);
    return false;
}

}  // namespace cli
