#include "bench/compare/output.hpp"

#include <fmt/ranges.h>
#include <gmp.h>
#include <openssl/crypto.h>
#include <sodium.h>

#include <algorithm>
#include <cmath>

namespace bench {
namespace {

std::string csv_field(const Json& value) {
    if (!value.is_string()) return value.is_null() ? "" : value.dump();
    const std::string text = terminal::escaped(value.get<std::string>());
    // A spreadsheet would take these as the start of a formula.
    std::string field = text.find_first_of("=+-@") == 0 ? "\"'" : "\"";
    for (const char c : text) field.append(c == '"' ? 2 : 1, c);
    return field + '"';
}

/// Prints a line for each object. The columns are the first object's fields, except those that hold
/// lists or objects.
void print_csv(const Json& objects) {
    if (objects.empty()) return;
    std::vector<std::string> columns;
    for (const auto& [name, value] : objects.front().items()) {
        if (value.is_primitive()) columns.push_back(name);
    }
    std::string text = fmt::format("{}", fmt::join(columns, ","));
    for (const Json& object : objects) {
        for (const std::string& name : columns)
            text +=
                (&name == &columns.front() ? "\n" : ",") + csv_field(object.value(name, Json()));
    }
    terminal::print_verbatim(text + "\n");
}

void warn_of_noise(const Json& results) {
    std::size_t noisy = 0;
    const Json fields = results.flatten();
    for (const auto& [name, value] : fields.items())
        noisy += name.ends_with("noisy") && value == true ? 1U : 0U;
    if (noisy == 0) return;
    terminal::complain(
        "warning: {} of the figures stayed noisy, and are marked with ! or as \"noisy\". Other "
        "programs took the CPU, or repeated runs disagreed. Run this again on an idle machine, "
        "without --quick.",
        noisy);
}

}  // namespace

Json machine() {
    return {{"cpu", cpu_name()},
            {"backend", fsig::backend()},
            {"threads", fsig::threads()},
            {"fsig", fsig::version()},
            {"gmp", gmp_version},
            {"openssl", OpenSSL_version(OPENSSL_VERSION_STRING)},
            {"libsodium", sodium_version_string()},
            {"compiler", __VERSION__}};
}

std::string machine_line() {
    std::string line;
    const Json facts = machine();
    for (const auto& [name, value] : facts.items()) {
        line += fmt::format("{}{} {}", line.empty() ? "" : "; ", name,
                            value.is_string() ? value.get<std::string>() : value.dump());
    }
    return line;
}

const char* name_of(Basis basis) {
    constexpr std::array names{"measured", "shaped", "extrapolated"};
    return names.at(static_cast<std::size_t>(basis));
}

double microseconds(double seconds) {
    return std::round(seconds * 1e9) / 1e3;
}

std::string marks_of(const Figure& figure) {
    constexpr std::array by_basis{"", " *", " x"};
    return std::string(by_basis.at(static_cast<std::size_t>(figure.basis))) +
           (figure.noisy ? " !" : "");
}

std::string marked(const Figure& figure) {
    return fsig::describe_seconds(figure.value) + marks_of(figure);
}

const char* const marks_legend =
    "A * marks a figure that was measured on shaped values (random ones of the right sizes), with "
    "no real setup. An x marks an extrapolation.";

void add_figure(Json& object, const std::string& name, const Figure& figure) {
    object[name + "_us"] = microseconds(figure.value);
    object[name + "_basis"] = name_of(figure.basis);
    object[name + "_noisy"] = figure.noisy;
}

void print_rows(const std::vector<TextRow>& rows) {
    std::vector<std::size_t> widths(rows.front().size());
    for (const TextRow& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i)
            widths[i] = std::max(widths[i], terminal::escaped(row[i]).size());
    }
    for (const TextRow& row : rows) {
        std::string line = "|";
        for (std::size_t i = 0; i < row.size(); ++i)
            line += fmt::format(" {:<{}} |", terminal::escaped(row[i]), widths[i]);
        if (&row == &rows.front()) {
            line += "\n|";
            for (const std::size_t width : widths) line += std::string(width + 2, '-') + "|";
        }
        terminal::print_verbatim(line + "\n");
    }
}

void print_results(Format format, const Json& results, const char* rows,
                   const std::function<void()>& print_text) {
    Json whole{{"machine", machine()}};
    whole.update(results);
    if (format == Format::text) print_text();
    if (format == Format::csv) print_csv(results[rows]);
    if (format == Format::json) terminal::print_json(whole);
    warn_of_noise(results);
}

}  // namespace bench
