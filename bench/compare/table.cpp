#include "bench/compare/table.hpp"

#include <map>

#include "bench/compare/output.hpp"
#include "bench/timing/describe.hpp"

namespace bench {
namespace {

const std::map<std::string, Table (*)(const Common&)>& tables() {
    static const std::map<std::string, Table (*)(const Common&)> all{
        {"hw-1", hw_figure_1},        {"hw-2", hw_figure_2},        {"hw-3", hw_figure_3},
        {"hw-4", hw_figure_4},        {"hw-5", hw_figure_5},        {"cronin-1", cronin_table_1},
        {"cronin-2", cronin_table_2}, {"cronin-3", cronin_table_3}, {"frog-2", frog_table_2}};
    return all;
}

std::string text_of(const Cell& cell) {
    const auto amount = [&](double value) {
        return cell.unit == Unit::seconds ? fsig::describe_seconds(value)
                                          : fmt::format("{:.0f} B", value);
    };
    return fmt::format("{} / {}",
                       cell.ours ? amount(cell.ours->value) + " " + mark_of(cell.ours->basis) : "-",
                       cell.published ? amount(*cell.published) : "-");
}

void print_text(const Table& table) {
    terminal::say("{}", table.title);
    terminal::say("{}", machine_line());
    terminal::say("");
    std::vector<TextRow> rows{{""}};
    rows[0].insert(rows[0].end(), table.columns.begin(), table.columns.end());
    for (const auto& [label, cells] : table.rows) {
        rows.push_back({label});
        for (const Cell& cell : cells) rows.back().push_back(text_of(cell));
    }
    print_rows(rows);
    terminal::say("");
    terminal::say(
        "Each cell is ours / the paper's. m: measured. s: measured on shaped parameters (random "
        "values of the right sizes), with no real setup. x: extrapolated.");
    for (const std::string& note : table.notes) terminal::say("{}", note);
}

Json cells_of(const Table& table) {
    Json all = Json::array();
    for (const auto& [label, cells] : table.rows) {
        for (std::size_t i = 0; i < cells.size(); ++i) {
            const auto& [ours, published, unit] = cells[i];
            all.push_back({{"row", label},
                           {"column", table.columns[i]},
                           {"unit", unit == Unit::seconds ? "seconds" : "bytes"},
                           {"ours", ours ? Json(ours->value) : Json()},
                           {"basis", ours ? Json(name_of(ours->basis)) : Json()},
                           {"published", published ? Json(*published) : Json()}});
        }
    }
    return all;
}

}  // namespace

std::vector<std::string> table_names() {
    std::vector<std::string> names;
    for (const auto& [name, make] : tables()) names.push_back(name);
    return names;
}

void print_table(const std::string& name, const Common& common) {
    const Table table = tables().at(name)(common);
    common.finished();
    if (common.format == Format::text) return print_text(table);
    if (common.format == Format::csv) return print_csv(cells_of(table));
    terminal::print_json({{"machine", machine()},
                          {"title", table.title},
                          {"notes", table.notes},
                          {"cells", cells_of(table)}});
}

}  // namespace bench
