// Cronin et al.'s Tables 1 to 3, and the costs behind their Figure 8.

#include <fmt/format.h>

#include "bench/compare/cronin.hpp"
#include "bench/compare/projection.hpp"
#include "bench/compare/table.hpp"

namespace bench {
namespace {

Cell beside_milliseconds(const Figure& ours, double published) {
    return {ours, published / 1000};
}

Table::Row paired_row(const std::string& ours, std::string_view theirs, std::vector<Cell> cells) {
    return {fmt::format("{} / {}", ours, theirs), std::move(cells), ours, std::string(theirs)};
}

const char* const cronin_machine = "The paper's times are from a 1.5 GHz Pentium 4.";

/// Our costs in the first 255 periods of keys that have 2^`depth`, with the columns of the paper's
/// Table 2. Its eight rows come first, then the leaves alone, and then fsig's own trees and hw-ro.
/// A keygen that would take over `keygen_seconds` is extrapolated.
Table first_periods(unsigned depth, double keygen_seconds, Effort effort) {
    constexpr std::array leaves{"rsa-2048", "ecdsa-p256"};
    std::vector<fsig::SchemePtr> schemes;
    std::vector<Subject> models;
    const auto add_families = [&](std::initializer_list<Family> families) {
        for (const char* leaf : leaves) {
            for (const Family family : families) {
                schemes.push_back(fsig::make_scheme(member_name(family, depth, leaf)));
                models.push_back(model_for(family, depth, leaf, keygen_seconds));
            }
        }
    };
    const auto add = [&](const Subject& subject) {
        schemes.push_back(subject.scheme);
        models.push_back(subject);
    };
    add_families({Family::bmtree, Family::isum_paper, Family::product_paper, Family::mmm_paper});
    for (const char* leaf : leaves) add(subject_named(leaf));
    add_families({Family::isum, Family::product, Family::mmm});
    add(subject_named("hw-ro", fsig::Profile::named("rsa2048"),
                      fsig::PeriodCount{std::uint64_t{1} << depth}));

    const auto lives = measure(models, effort);
    Table table{"", {}, {"keygen", "sign", "verify", "update", "gen+up"}};
    for (std::size_t i = 0; i < schemes.size(); ++i) {
        const std::uint64_t life =
            std::min<std::uint64_t>(cronin::table_2_periods, schemes[i]->periods().value);
        const Projection ours = project(lives[i], *schemes[i], life);
        Figure amortised = ours.keygen + ours.update;
        amortised.value = ours.costs(life).update;
        std::vector<Cell> cells;
        for (const Figure& figure : {ours.keygen, ours.sign, ours.verify, ours.update, amortised})
            cells.push_back({life > 1 || cells.size() < 3 ? std::optional(figure) : std::nullopt,
                             std::nullopt});
        const std::string name = schemes[i]->name();
        const std::size_t papers = cronin::table_2.size();
        table.rows.push_back(
            i < papers ? paired_row(name, cronin::table_2.at(i).name, cells)
            : life == 1
                ? paired_row(name, cronin::table_1_short_term.at(2 * (i - papers)).name, cells)
                : Table::Row{name, cells, name});
    }
    return table;
}

const char* const forms_note =
    "The rows with -paper in their names use the paper's iterated sum, whose state is logarithmic. "
    "The last rows have fsig's own, which stores more nodes to update faster, and hw-ro at 2048 "
    "bits, without its setup.";

}  // namespace

Table cronin_table_1(const Common& common) {
    Table table{"Cronin et al., Table 1: the leaves, at today's sizes",
                {cronin_machine,
                 "The paper's DSA keygen also generates a group, whereas our keys share one."},
                {"keygen", "sign", "verify"}};
    std::vector<Subject> subjects;
    for (const char* leaf : {"rsa-2048", "dsa-2048", "ecdsa-p256", "rsa-3072"})
        subjects.push_back(subject_named(leaf));
    const auto lives = measure(subjects, {common.quick ? 3U : 41U, 32});
    const auto add = [&](const cronin::Column& theirs, const Lifetime& ours) {
        table.rows.push_back(
            paired_row(ours.subject.label, theirs.name,
                       {beside_milliseconds(Figure::of(ours.keygen), theirs.costs.keygen),
                        beside_milliseconds(Figure::of(ours.sign), theirs.costs.sign),
                        beside_milliseconds(Figure::of(ours.verify), theirs.costs.verify)}));
    };
    for (std::size_t i = 0; i < 3; ++i) add(cronin::table_1_short_term[i], lives[i]);
    for (std::size_t i = 0; i < 3; ++i) add(cronin::table_1_long_term[i], lives[i == 0 ? 3 : i]);
    return table;
}

Table cronin_table_2(const Common& common) {
    constexpr unsigned life = cronin::table_2_periods;
    Table table = first_periods(8, common.quick ? 0.15 : 10,
                                common.quick ? Effort{1, life, 0.2} : Effort{3, life, 4});
    table.title = "Cronin et al., Table 2: the first 255 periods, at today's sizes";
    table.notes = {cronin_machine, "The paper's leaves are RSA 1024 and ECDSA t163k1.", forms_note};
    for (std::size_t leaf = 0; leaf < 2; ++leaf) {
        const Costs& theirs = cronin::table_1_short_term.at(2 * leaf).costs;
        const std::array published{theirs.keygen, theirs.sign, theirs.verify};
        for (std::size_t i = 0; i < published.size(); ++i)
            table.rows[cronin::table_2.size() + leaf].cells[i].published = published[i] / 1000;
    }
    for (std::size_t row = 0; row < cronin::table_2.size(); ++row) {
        const auto& [name, theirs, update] = cronin::table_2[row];
        const std::array published{theirs.keygen, theirs.sign, theirs.verify, update,
                                   theirs.update};
        for (std::size_t i = 0; i < published.size(); ++i)
            table.rows[row].cells[i].published = published[i] / 1000;
    }
    return table;
}

Table cronin_table_3(const Common& common) {
    Table table{"Cronin et al., Table 3: verification in the Bellare-Miner tree, at today's sizes",
                {cronin_machine},
                {"rsa-2048 / RSA 1024", "rsa-3072 / RSA 1536", "ecdsa-p256 / t163k1",
                 "ecdsa-p256 / t233k1"}};
    constexpr std::array leaves{"rsa-2048", "rsa-3072", "ecdsa-p256"};
    std::vector<Subject> subjects;
    for (const unsigned depth : cronin::table_3_depths) {
        for (const char* leaf : leaves)
            subjects.push_back(subject_named(member_name(Family::bmtree, depth, leaf)));
    }
    const auto lives = measure(subjects, common.quick ? Effort{1, 4} : Effort{3, 8});
    for (std::size_t row = 0; row < cronin::table_3.size(); ++row) {
        table.rows.push_back({fmt::format("{} periods", 1U << cronin::table_3_depths[row])});
        for (std::size_t column = 0; column < table.columns.size(); ++column) {
            const Lifetime& ours = lives[row * leaves.size() + std::min(column, leaves.size() - 1)];
            table.rows.back().cells.push_back(
                beside_milliseconds(Figure::of(ours.verify), cronin::table_3[row][column]));
        }
    }
    return table;
}

Table cronin_figure_8(const Common& common) {
    constexpr unsigned life = cronin::table_2_periods;
    Table table = first_periods(12, common.quick ? 0.15 : 4,
                                common.quick ? Effort{1, life, 0.2} : Effort{3, life, 3});
    table.title = "Cronin et al., Figure 8: the first 255 periods of keys that have 4,096";
    table.notes = {
        "The paper plots M3* for these keys, and does not print their costs. scripts/report draws "
        "the same figure from ours.",
        forms_note};
    return table;
}

}  // namespace bench
