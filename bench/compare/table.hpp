#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/compare/output.hpp"

/// The papers' tables, with our figure and theirs in each cell.
namespace bench {

enum class Unit { seconds, bytes };

struct Cell {
    std::optional<Figure> ours;
    std::optional<double> published;
    Unit unit = Unit::seconds;
};

struct Table {
    struct Row {
        std::string label;  ///< the row's name in JSON and CSV, which must never change
        std::vector<Cell> cells{};
        /// Where the two sides measure different schemes, the name of ours and of the paper's.
        std::string our_scheme{};
        std::string paper_scheme{};
    };

    std::string title;
    std::vector<std::string> notes;
    std::vector<std::string> columns;
    std::vector<Row> rows{};
};

[[nodiscard]] Json json_of(const std::string& name, const Table& table);

/// What measures each table, by the table's name.
using Tables = std::map<std::string, Table (*)(const Common&)>;
[[nodiscard]] const Tables& tables();

/// Prints one of `tables`, with our figures beside the paper's.
void print_table(const std::string& name, const Common& common);

/// Roughly how long `cronin_figure_8` takes without --quick.
inline constexpr double figure_8_seconds = 150;

[[nodiscard]] Table hw_figure_1(const Common& common);
[[nodiscard]] Table hw_figure_2(const Common& common);
[[nodiscard]] Table hw_figure_3(const Common& common);
[[nodiscard]] Table hw_figure_4(const Common& common);
[[nodiscard]] Table hw_figure_5(const Common& common);
[[nodiscard]] Table cronin_table_1(const Common& common);
[[nodiscard]] Table cronin_table_2(const Common& common);
[[nodiscard]] Table cronin_table_3(const Common& common);
[[nodiscard]] Table cronin_figure_8(const Common& common);
[[nodiscard]] Table frog_table_2(const Common& common);

}  // namespace bench
