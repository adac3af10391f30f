#include "bvsweep/learn/linear/ridge/tile.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

namespace bvsweep {
namespace {

/// Operation counts for one trial, weighted by how fast each kernel was measured to run.
class CostModel {
public:
    CostModel(const Study& study, std::size_t dimension)
        : study_(study),
          dimension_(static_cast<double>(dimension)),
          sides_(static_cast<double>(study.fitted_sigmas.size())),
          intercepts_(static_cast<double>(study.intercepts.size())) {}

    /// What every tile of the same design has to repeat.
    [[nodiscard]] double setup(const Tile& tile) const {
        const double n = samples(tile);
        const double q = terms(tile.ks.end - 1);
        const double drawing = n * (100 * (dimension_ + 2) + 10 * q);
        if (tile.wide) {
            return drawing + (tile.spectral ? intercepts_ * 0.6 * n * n * q : 0);
        }
        return drawing + 1.3 * n * q * (q + 2 * sides_) + intercepts_ * q * q * q / 4;
    }

    [[nodiscard]] double total(const Tile& tile) const {
        const double n = samples(tile);
        const double largest = terms(tile.ks.end - 1);
        const auto lambdas = static_cast<double>(tile.lambdas.size());
        const auto points = static_cast<double>(study_.points.size());
        const bool has_zero = study_.lambdas[tile.lambdas.begin] == 0;
        double cost = 0;
        if (tile.wide) {
            cost = (tile.spectral ? (has_zero ? 1 : 0) : lambdas) * 1.4 * n * n * largest;
        } else if (!tile.spectral) {
            cost = lambdas * largest * (largest * largest / 4 + 40);
        }
        for (std::size_t k = tile.ks.begin; k < tile.ks.end; ++k) {
            const double q = terms(k);
            const double size = tile.wide ? n : q;
            const double solve = size * size * (tile.spectral || tile.wide ? 1.7 : 0.8);
            // A table of thousands of columns has fewer test rows, and so has its test factor.
            const double factor_rows = study_.resampling ? std::min(q, 2000.0) : q;
            const double summary = 0.6 * q * factor_rows + 15 * q + 150 + points * (q + 60);
            cost += lambdas * sides_ * (solve + (tile.wide ? 2 * n * q : 0) + summary);
            cost += tile.spectral ? size * (size * size + 150) : 0;
        }
        return setup(tile) + intercepts_ * cost;
    }

    [[nodiscard]] double bytes(const Tile& tile) const {
        const double n = samples(tile);
        const double unknowns = terms(tile.ks.end - 1);
        const double q = unknowns + sides_ - 1;
        const double matrices =
            tile.wide ? 2 * n * q + n * n : (tile.spectral ? 2 : 1.5) * unknowns * q;
        const double fits =
            sides_ * unknowns *
            static_cast<double>(tile.wide ? 4 : std::max<std::size_t>(4, tile.ks.size()));
        return sizeof(double) * (matrices + fits);
    }

private:
    [[nodiscard]] double samples(const Tile& tile) const {
        return static_cast<double>(study_.samples[tile.n]);
    }
    [[nodiscard]] double terms(std::size_t k) const {
        return static_cast<double>(study_.features(k) + 1);
    }

    const Study& study_;
    double dimension_;
    double sides_;
    double intercepts_;
};

/// Halves a tile for as long as the halves are worth the set-up that each repeats.
void add_pieces(const CostModel& model, Tile tile, std::size_t most, std::vector<Tile>& tiles) {
    tile.cost = model.total(tile);
    tile.bytes = model.bytes(tile);
    Tile low = tile;
    Tile high = tile;
    const auto axis = tile.spectral && tile.ks.size() > 1 ? &Tile::ks : &Tile::lambdas;
    (low.*axis).end = (high.*axis).begin = (tile.*axis).begin + (tile.*axis).size() / 2;
    const bool splits = most > 1 && tile.cost > 1e7 && (tile.*axis).size() > 1 &&
                        model.total(low) + model.total(high) < 1.04 * tile.cost;
    if (splits) {
        add_pieces(model, low, most / 2, tiles);
        add_pieces(model, high, most / 2, tiles);
    } else {
        tiles.push_back(tile);
    }
}

}  // namespace

// Large blocks add to the exact sums less often; small ones stay in cache and share out evenly.
Blocking choose_blocking(const Study& study, const std::vector<Tile>& tiles) {
    double cost = 0;
    double bytes = 0;
    double usual = 64;
    for (const Tile& tile : tiles) {
        // One pass over such a block does enough work to pay for the next level of cache.
        const bool is_long =
            (tile.spectral && study.lambdas.size() >= 256) || study.points.size() >= 32;
        const double growth = is_long ? 4 : 1;
        cost = std::max(cost, tile.cost / growth);
        bytes = std::max(bytes, tile.bytes / growth);
        usual = std::max(usual, 64 * growth);
    }
    const double fitting = std::min({1.2e6 / bytes, 4e8 / cost, std::max(usual, 4e6 / cost)});
    Blocking blocking;
    blocking.block_trials =
        std::bit_floor(static_cast<std::size_t>(std::clamp(fitting, 8.0, 1024.0)));

    const std::size_t cells_per_k = study.fitted_grid.size() / study.complexities.size();
    double terms = 0;
    for (std::size_t k = 0; k < study.complexities.size(); ++k) {
        terms += static_cast<double>((study.features(k) + 1) * cells_per_k);
    }
    const auto affordable = static_cast<std::size_t>(std::clamp(3e6 / terms, 8.0, 64.0));
    blocking.sample_trials = std::bit_floor(affordable);
    if (const std::size_t places = 60'000'000 / (8 * study.fitted_grid.size()); terms > 1e7) {
        blocking.sample_terms = std::max<std::size_t>(std::bit_floor(places), 64);  // about 120 MB
    }
    return blocking;
}

std::vector<Tile> cut_into_tiles(const Study& study, std::size_t dimension) {
    const CostModel model(study, dimension);
    const std::size_t sizes = study.complexities.size();
    std::vector<Tile> tiles;
    for (std::size_t n = 0; n < study.samples.size(); ++n) {
        std::size_t tall = 0;
        while (tall < sizes && study.features(tall) < study.samples[n]) {
            ++tall;
        }
        for (const IndexRange shape : {IndexRange{0, tall}, IndexRange{tall, sizes}}) {
            for (const IndexRange ks : study.nested_parts(shape)) {
                Tile tile;
                tile.n = n;
                tile.ks = ks;
                tile.lambdas = {0, study.lambdas.size()};
                tile.wide = ks.begin >= tall;
                Tile spectral = tile;
                spectral.spectral = true;
                add_pieces(model, model.total(spectral) < model.total(tile) ? spectral : tile, 256,
                           tiles);
            }
        }
    }
    return tiles;
}

void attach_bases(std::vector<Tile>& tiles, const Problem& problem) {
    const Study& study = problem.study();
    std::map<std::size_t, const Tile*> first_with_size;
    for (Tile& tile : tiles) {
        const std::size_t k = tile.ks.end - 1;
        if (const auto [known, is_new] = first_with_size.emplace(k, &tile); !is_new) {
            tile.basis = known->second->basis;
            tile.point_features = known->second->point_features;
            continue;
        }
        tile.basis = problem.make_basis(k);
        std::vector<double> features(study.features(k) * study.points.size());
        if (!features.empty()) {
            tile.basis->evaluate(study.points.data(), study.points.size(), features.data(),
                                 scalar_math());
        }
        tile.point_features = std::make_shared<const std::vector<double>>(std::move(features));
    }
}

}  // namespace bvsweep
