#pragma once

#include <utility>

#include "cli/shared/command.hpp"

/// The files that the commands read and write, and their names.
namespace cli {

/// NAME.key and NAME.pub.
[[nodiscard]] std::pair<std::string, std::string> key_files(const std::string& name);

/// Where the proof of a parameter file goes, unless the user names a place.
[[nodiscard]] inline std::string proof_beside(const std::string& parameter_file) {
    return parameter_file + ".proof";
}

/// Refuses a place for a proof that is its own parameter file, or that `save_or_print` is known to
/// be unable to write.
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

/// Refuses a file, or standard output, that `save_or_print` is known to be unable to write.
void check_destination(const std::string& file, bool force);

/// Says why standard output has just failed, and puts `text` on standard error so that it is not
/// lost.
void print_instead_of_stdout(std::string_view text);

/// Writes what could not be made again, or only slowly. If that fails, it says so, prints the text
/// so that it is not lost, and returns false.
[[nodiscard]] bool save_or_print(const std::string& file, std::string_view text, bool force);

}  // namespace cli
