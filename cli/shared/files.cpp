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

void check_proof_destination(const std::string& file, const std::string& parameter_file,
                             bool replace) {
    const auto place = [](const std::string& name) {
        std::error_code ignored;  // `check_destination` explains a bad path.
        return std::filesystem::weakly_canonical(std::filesystem::absolute(name, ignored), ignored);
    };
    if (file != standard_stream && parameter_file != standard_stream &&
        place(file) == place(parameter_file))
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

fsig::Bytes read_whole(const std::string& file, std::size_t max_bytes) {
    const bool piped = file == standard_stream;
    const std::string name = piped ? "standard input" : file;
    const auto close = [](std::FILE* opened) { static_cast<void>(std::fclose(opened)); };
    const std::unique_ptr<std::FILE, decltype(close)> opened(
        piped ? nullptr : std::fopen(file.c_str(), "rb"));
    std::FILE* const stream = piped ? stdin : opened.get();
    fsig::Bytes bytes;
    while (stream != nullptr && std::feof(stream) == 0 && std::ferror(stream) == 0) {
        const std::size_t size = bytes.size();
        bytes.resize(size + 65536);
        bytes.resize(size + std::fread(&bytes[size], 1, bytes.size() - size, stream));
        if (bytes.size() > max_bytes)
            throw fsig::Error(
                fsig::Errc::too_large,
                fmt::format("{}: too large: the limit is {} MiB", name, max_bytes >> 20));
    }
    if (stream == nullptr || std::ferror(stream) != 0)
        throw fsig::Error(fsig::Errc::storage,
                          name + ": cannot read it: " + std::generic_category().message(errno));
    return bytes;
}

}  // namespace cli
