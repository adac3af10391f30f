#include "bvsweep/problem/splits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>
#include <queue>
#include <set>

#include "bvsweep/core/text.hpp"
#include "bvsweep/problem/random.hpp"

namespace bvsweep {
namespace {

std::vector<double> uniforms_for(std::uint64_t seed, const Draws& draws) {
    std::vector<double> values(draws.count);
    Random(seed, scalar_math()).uniform(draws, values.data());
    return values;
}

/// Fisher and Yates's, with draws that do not depend on the standard library.
void shuffle_list(RowList& list, std::uint64_t seed, Draws draws) {
    draws.count = list.size();
    const std::vector<double> uniforms = uniforms_for(seed, draws);
    for (std::size_t i = 1; i < list.size(); ++i) {
        const auto other = static_cast<std::size_t>(uniforms[i] * as_double(i + 1));
        std::swap(list[i], list[std::min(other, i)]);
    }
}

/// The groups that some rows belong to. A row without a group is one of its own.
struct RowGroups {
    RowList sizes;    ///< by the number of the group
    RowList present;  ///< those with a size
    /// By the number of the group: the class of its first row, as numbered by their appearance, so
    /// that no draw depends on their names. All 0 without classes.
    RowList strata;

    RowGroups(const TableRows& table, const RowList& places)
        : sizes(table.rows()), strata(table.rows()) {
        std::map<double, std::uint32_t> numbers;
        for (const std::size_t place : places) {
            if (sizes[table.group(place)]++ == 0) {
                present.push_back(static_cast<std::uint32_t>(table.group(place)));
                if (!table.class_names.empty()) {
                    strata[present.back()] =
                        numbers.emplace(table.target(place), numbers.size()).first->second;
                }
            }
        }
    }

    /// Puts `present` in a random order, any beginning of which has the classes in proportion.
    void shuffle(std::uint64_t seed, Draws draws) {
        shuffle_list(present, seed, draws);
        std::vector<double> counts(std::ranges::max(strata) + 1);
        for (const std::size_t group : present) {
            ++counts[strata[group]];
        }
        draws.first = (present.size() / 4 + 1) * 4;
        draws.count = counts.size();
        std::vector<double> ranks = uniforms_for(seed, draws);
        std::vector<double> shares(sizes.size());
        for (const std::size_t group : present) {
            shares[group] = ranks[strata[group]]++ / counts[strata[group]];
        }
        if (counts.size() > 1) {
            std::ranges::stable_sort(present, {}, [&](std::size_t group) { return shares[group]; });
        }
    }

    /// Each group's part, for parts of about equal size: each goes to the smallest part so far.
    /// Large groups go first, but those within a factor of two keep their order in `present`, since
    /// sorting them all would give the same parts in every trial. Each class is dealt in turn.
    [[nodiscard]] RowList balance(std::size_t parts) const {
        RowList queue = present;
        std::ranges::stable_sort(queue, std::greater(), [&](std::size_t group) {
            return std::pair(std::bit_width(sizes[group]), strata[group]);
        });
        using Load = std::pair<std::size_t, std::uint32_t>;
        std::priority_queue<Load, std::vector<Load>, std::greater<>> loads;
        for (std::uint32_t part = 0; part < parts; ++part) {
            loads.emplace(0, part);
        }
        RowList part_of(sizes.size());
        for (const std::size_t group : queue) {
            const auto [load, part] = loads.top();
            loads.pop();
            loads.emplace(load + sizes[group], part);
            part_of[group] = part;
        }
        return part_of;
    }
};

RowList all_places(const TableRows& table) {
    RowList places(table.rows());
    std::iota(places.begin(), places.end(), 0U);
    return places;
}

/// The training rows, in the file's order.
RowList pool_of(const TableRows& table) {
    std::vector<bool> is_tested(table.rows());
    for (const std::size_t place : table.test()) {
        is_tested[place] = true;
    }
    RowList pool = all_places(table);
    std::erase_if(pool, [&](std::size_t place) { return is_tested[place]; });
    return pool;
}

RowList parts_of_rows(const TableRows& table, const RowList& part_of_group) {
    RowList parts(table.rows());
    for (std::size_t place = 0; place < parts.size(); ++place) {
        parts[place] = part_of_group[table.group(place)];
    }
    return parts;
}

std::string_view name_of_groups(const TableRows& table) {
    return table.groups->empty() ? "row" : (table.groups_are_copies ? "distinct row" : "group");
}

}  // namespace

void require_enough_for_folds(const TableRows& table, std::size_t rows_a_fold) {
    const std::size_t groups = RowGroups(table, all_places(table)).present.size();
    const std::size_t most = std::min(table.rows() / rows_a_fold, groups);
    if (table.folds <= most) {
        return;
    }
    const bool lacks_groups = most == groups;
    throw InputError(fmt::format(
        "{} test folds need {} each, and the table has {}; {}", table.folds,
        lacks_groups ? fmt::format("a {}", name_of_groups(table)) : counted(rows_a_fold, "row"),
        lacks_groups ? counted(groups, name_of_groups(table)) : counted(table.rows(), "row"),
        most > 1 && groups > 2 ? fmt::format("give --test-folds {} or fewer", most)
                               : "that is too few to train on some and test on others"));
}

void require_enough_for_halves(const TableRows& table) {
    const RowGroups all(table, all_places(table));
    std::size_t fewest = all.present.size();
    for (std::size_t fold = 0; fold < table.folds; ++fold) {
        std::set<std::size_t> tested;
        for (const std::size_t place : table.folds > 1 ? table.part(fold) : table.test()) {
            tested.insert(table.group(place));
        }
        fewest = std::min(fewest, all.present.size() - tested.size());
    }
    if (fewest < 2) {
        throw InputError(fmt::format(
            "the test rows leave {} for training, and the split needs two disjoint halves; add "
            "more, or test on fewer at a time",
            counted(fewest, name_of_groups(table))));
    }
}

RowList hold_out(const TableRows& table, double fraction, std::uint64_t seed) {
    RowGroups all(table, all_places(table));
    const std::size_t groups = all.present.size();
    auto wanted = static_cast<std::size_t>(std::round(fraction * as_double(groups)));
    if (wanted == 0 || wanted == groups) {
        throw InputError(fmt::format("--test-fraction {} of {} leaves none for {}", fraction,
                                     counted(groups, name_of_groups(table)),
                                     wanted == 0 ? "testing" : "training"));
    }
    RowList part_of(groups);
    if (!table.class_names.empty()) {
        all.shuffle(seed, {.purpose = Purpose::test_split});
        for (const std::size_t group : std::span(all.present).first(wanted)) {
            part_of[group] = 1;
        }
        return parts_of_rows(table, part_of);
    }
    // Knuth's selection sampling, of whole groups.
    const auto draws = uniforms_for(seed, {.purpose = Purpose::test_split, .count = groups});
    for (std::size_t group = 0; group < groups; ++group) {
        if (draws[group] * as_double(groups - group) < as_double(wanted)) {
            part_of[group] = 1;
            --wanted;
        }
    }
    return parts_of_rows(table, part_of);
}

RowList deal_folds(const TableRows& table, std::uint64_t seed, std::size_t trial) {
    const Draws draws{.purpose = Purpose::test_split, .first_trial = trial};
    if (!table.groups->empty() || !table.class_names.empty()) {
        RowGroups groups(table, all_places(table));
        groups.shuffle(seed, draws);
        return parts_of_rows(table, groups.balance(table.folds));
    }
    RowList parts(table.rows());
    for (std::size_t place = 0; place < parts.size(); ++place) {
        parts[place] = static_cast<std::uint32_t>(place * table.folds / parts.size());
    }
    shuffle_list(parts, seed, draws);
    return parts;
}

void Subsampler::start(std::size_t trial) {
    trial_ = trial;
    if (table_.folds > 1) {
        table_.split(deal_folds(table_, study_.seed, trial));
    }
}

std::array<RowList, 2> Subsampler::training_rows(std::size_t fold, std::size_t n) const {
    const RowList pool = pool_of(view(fold));
    const std::size_t samples = study_.samples[n];
    if (samples == study_.resampling->pool) {
        return {pool, {}};
    }
    RowGroups groups(table_, pool);
    groups.shuffle(study_.seed,
                   {.purpose = Purpose::resampling, .channel = fold, .first_trial = trial_});
    const RowList side_of = groups.balance(study_.has_halves(n) ? 2 : 1);
    // Each side takes whole groups in their random order, and the last one perhaps in part.
    std::array<std::size_t, 2> lacking{samples, samples};
    for (const std::size_t group : groups.present) {
        std::size_t& room = lacking.at(side_of[group]);
        groups.sizes[group] =
            static_cast<std::uint32_t>(std::min<std::size_t>(groups.sizes[group], room));
        room -= groups.sizes[group];
    }
    std::array<RowList, 2> sets;
    for (const std::uint32_t place : pool) {
        if (const std::size_t group = table_.group(place); groups.sizes[group] > 0) {
            --groups.sizes[group];
            sets.at(side_of[group]).push_back(place);
        }
    }
    return sets;
}

}  // namespace bvsweep
