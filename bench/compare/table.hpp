#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/compare/commands.hpp"
#include "bench/compare/setups.hpp"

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
        std::string label;
        std::vector<Cell> cells{};
    };

    std::string title;
    std::vector<std::string> notes;
    std::vector<std::string> columns;
    std::vector<Row> rows{};
};

[[nodiscard]] Table hw_figure_1(const Common& common);
[[nodiscard]] Table hw_figure_2(const Common& common);
[[nodiscard]] Table hw_figure_3(const Common& common);
[[nodiscard]] Table hw_figure_4(const Common& common);
[[nodiscard]] Table hw_figure_5(const Common& common);
[[nodiscard]] Table cronin_table_1(const Common& common);
[[nodiscard]] Table cronin_table_2(const Common& common);
[[nodiscard]] Table cronin_table_3(const Common& common);
[[nodiscard]] Table frog_table_2(const Common& common);

}  // namespace bench
