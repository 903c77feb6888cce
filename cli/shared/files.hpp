#pragma once

#include <algorithm>
#include <utility>

#include "cli/shared/command.hpp"

/// The files that the commands read and write, and their names.
namespace cli {

/// NAME.key and NAME.pub.
[[nodiscard]] std::pair<std::string, std::string> key_files(const std::string& name);

/// A name that is the same for all paths to one place, even if no file is there yet.
[[nodiscard]] std::string identity(const std::string& file);

/// How many of the files stand for standard input or output.
[[nodiscard]] inline std::ptrdiff_t count_piped(const std::vector<std::string>& files) {
    return std::ranges::count(files, standard_stream);
}

[[noreturn]] inline void refuse_second_piped_input() {
    wrong_usage("only one input can come from standard input");
}

/// Fails if the proof's `file` is the parameter file itself, or if `check_destination` refuses it.
void check_proof_destination(const std::string& file, const std::string& parameter_file,
                             bool replace);

[[nodiscard]] inline fsig::Overwrite overwrite_if(bool force) {
    return force ? fsig::Overwrite::yes : fsig::Overwrite::no;
}

/// Hashes a file to be signed or verified.
[[nodiscard]] inline fsig::Digest hash_data(const std::string& file) {
    return showing_progress([&] {
        return file == standard_stream ? fsig::hash_stream(0, "standard input")
                                       : fsig::hash_file(file);
    });
}

/// Fails early if `save_or_print` would be unable to write to `file`, which may be standard output.
void check_destination(const std::string& file, bool force, fsig::FileKind kind);

/// Says why standard output has just failed, and puts `text` on standard error so that it is not
/// lost.
void print_instead_of_stdout(std::string_view text);

/// Writes text that would be slow or impossible to make again, such as a signature. If the write
/// fails, it reports the error, prints the text so that it is not lost, and returns false.
[[nodiscard]] bool save_or_print(const std::string& file, std::string_view text, bool force);

}  // namespace cli
