#include "cli/commands.hpp"

namespace cli {

fsig::Bytes read_and_show_modulus(const std::string& file, bool to_stderr) {
    fsig::Bytes n = fsig::read_modulus(input_path(file));
    const fsig::ModulusSummary summary = fsig::summarize_modulus(n);
    const std::string line = fmt::format("{}: a modulus of {} bits, {} (in hexadecimal, {})", file,
                                         summary.bits, summary.decimal, summary.hexadecimal);
    (to_stderr ? print_problem : print_line)(line);
    if (!summary.usual_size) {
        // A miscopied number nearly always has a small factor, and then gets an error instead.
        fsig::with_context(fmt::format("{}: {} bits is an unusual size, so it may be miscopied",
                                       file, summary.bits),
                           [&] { fsig::check_modulus(n); });
        complain(
            "warning: {}: {} bits is an unusual size for a modulus; check that no digit was lost "
            "or added",
            file, summary.bits);
    }
    return n;
}

}  // namespace cli
