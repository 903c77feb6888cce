#include "bench/compare/table.hpp"

namespace bench {
namespace {

std::string amount(double value, Unit unit) {
    return unit == Unit::seconds ? fsig::describe_seconds(value) : fmt::format("{:.0f} B", value);
}

std::string our_text(const Cell& cell) {
    return cell.ours ? amount(cell.ours->value, cell.unit) + marks_of(*cell.ours) : "-";
}

std::string paper_text(const Cell& cell) {
    return cell.published ? amount(*cell.published, cell.unit) : "-";
}

/// Gives our figures and the paper's a column each, for a table that has only one.
std::vector<TextRow> side_by_side(const Table& table) {
    std::vector<TextRow> rows{{"", "Ours", "The paper's"}};
    for (const Table::Row& row : table.rows)
        rows.push_back({row.label, our_text(row.cells[0]), paper_text(row.cells[0])});
    return rows;
}

/// Gives our figures and the paper's a line each. A side with no figures gets no line.
std::vector<TextRow> one_above_the_other(const Table& table) {
    std::vector<TextRow> rows{{"", "Whose"}};
    rows[0].insert(rows[0].end(), table.columns.begin(), table.columns.end());
    for (const Table::Row& row : table.rows) {
        std::string label = row.label;
        const auto add = [&](const std::string& scheme, const char* whose, auto text) {
            TextRow line{scheme.empty() ? label : scheme, whose};
            std::ranges::transform(row.cells, std::back_inserter(line), text);
            if (std::ranges::count(line, "-") == std::ssize(row.cells)) return;
            rows.push_back(line);
            label.clear();
        };
        add(row.our_scheme, "ours", our_text);
        add(row.paper_scheme, "paper", paper_text);
    }
    return rows;
}

void print_text(const Table& table) {
    terminal::say("{}", table.title);
    terminal::say("{}", machine_line());
    terminal::say("");
    print_rows(table.columns.size() == 1 ? side_by_side(table) : one_above_the_other(table));
    terminal::say("");
    terminal::say("{}", marks_legend);
    for (const std::string& note : table.notes) terminal::say("{}", note);
}

Json cells_of(const Table& table) {
    Json all = Json::array();
    const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
    for (const auto& [label, cells, our_scheme, paper_scheme] : table.rows) {
        for (std::size_t i = 0; i < cells.size(); ++i) {
            const auto& [ours, published, unit] = cells[i];
            all.push_back({{"row", label},
                           {"column", table.columns[i]},
                           {"unit", unit == Unit::seconds ? "seconds" : "bytes"},
                           {"ours", ours ? Json(ours->value) : Json()},
                           {"basis", ours ? Json(name_of(ours->basis)) : Json()},
                           {"published", published ? Json(*published) : Json()},
                           {"our_scheme", or_null(our_scheme)},
                           {"paper_scheme", or_null(paper_scheme)},
                           {"noisy", ours && ours->noisy}});
        }
    }
    return all;
}

}  // namespace

Json json_of(const std::string& name, const Table& table) {
    return {{"table", name},
            {"title", table.title},
            {"notes", table.notes},
            {"cells", cells_of(table)}};
}

const Tables& tables() {
    static const Tables all{{"hw-1", hw_figure_1},         {"hw-2", hw_figure_2},
                            {"hw-3", hw_figure_3},         {"hw-4", hw_figure_4},
                            {"hw-5", hw_figure_5},         {"cronin-1", cronin_table_1},
                            {"cronin-2", cronin_table_2},  {"cronin-3", cronin_table_3},
                            {"cronin-8", cronin_figure_8}, {"frog-2", frog_table_2}};
    return all;
}

void print_table(const std::string& name, const Common& common) {
    const Table table = terminal::with_progress([&] { return tables().at(name)(common); });
    print_results(common.format, json_of(name, table), "cells", [&] { print_text(table); });
}

}  // namespace bench
