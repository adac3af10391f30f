#include <algorithm>
#include <cmath>

#include "bvsweep/learn/dense/algebra.hpp"
#include "bvsweep/learn/linear/ridge/lanes/inverse_factor.hpp"

namespace bvsweep::BVSWEEP_PATH {
namespace {

/// Whether a row of leverage 1 − `slack` keeps six digits of its left-out error. Any row does if
/// the equations are well conditioned. A penalty helps further: with G = UᵀU, a row a has λ‖G⁻¹a‖²
/// ≤ slack, so the rounding of G shrinks with the slack.
bool resolves_slack(double slack, double trace_over_penalty, double condition) {
    const double by_penalty =
        1e-10 * trace_over_penalty * trace_over_penalty + std::sqrt(condition);
    return slack > 1e-10 * (100 + std::min(condition, by_penalty));
}

// Let UᵀU = AᵀA + λI, M = U⁻¹, c = MᵀAᵀy and Z = A M. The fit in the first q unknowns is the sum
// of cⱼ times column j of M, for j below q; its hat matrix is the sum of zⱼzⱼᵀ. So one factor for
// each λ, which has a lane to itself, gives the fits and the leverages of every K.
class PrimalEquations final : public NormalEquations {
public:
    void solve(const RidgeTask& task, IndexRange ks) override {
        task_ = &task;
        form_products(task.form.unknowns(ks.end - 1));
        for (first_penalty_ = 0; first_penalty_ < task.penalties.size();
             first_penalty_ += lane_count) {
            factorise();
            ks_left_ = ks;
            start_sums();
            deliver_without_unknowns();
            for_inverse_columns(
                factor_, inverses_, scratch_,
                [&](std::size_t first, const auto& columns) { add_columns(first, columns); });
        }
    }

private:
    [[nodiscard]] const PlainForm& form() const { return task_->form; }
    [[nodiscard]] bool leaves_one_out() const { return task_->score == Score::loo; }

    void form_products(std::size_t size) {
        size_ = size;
        products_.assign(size * (size + 1), 0);
        const MatrixView all = form().matrix().all();
        Pacer pacer(task_->poll);
        add_gram(all.columns(0, size), {products_.data(), size, size, size + 1}, pacer);
        add_cross(all.columns(form().unknowns(), 1), all.columns(0, size),
                  {products_.data() + size, 1, size, size + 1});
    }

    void factorise() {
        for (std::size_t lane = 0; lane < lane_count; ++lane) {
            doubles(&penalties_)[lane] =
                task_->penalties[std::min(first_penalty_ + lane, task_->penalties.size() - 1)];
        }
        factor_.resize(size_, 1);
        for (std::size_t j = 0; j < size_; ++j) {
            Lanes* const row = factor_.row(j);
            for (std::size_t column = j; column <= size_; ++column) {
                row[column] = Lanes(products_[j * (size_ + 1) + column]);
            }
            row[j] += penalties_;
        }
        factor_shifted(factor_, 0, factor_, inverses_);
        task_->poll();
    }

    void start_sums() {
        weights_.assign(size_, Lanes(0.0));
        squares_.resize(size_);
        for (std::size_t j = 0; j < size_; ++j) {
            squares_[j] = guarded_squares(form(), j);
        }
        trace_ = 0;
        condition_ = inverse_trace_ = explained_ = Lanes(0.0);
        const std::size_t rows = leaves_one_out() ? form().rows() : 0;
        residuals_.resize(rows);
        slacks_.resize(rows);
        for (std::size_t i = 0; i < rows; ++i) {
            const double constant = form().is_centred() ? form().constant()[i] : 0;
            residuals_[i] = Lanes(form().targets()[i]);
            slacks_[i] = Lanes(1 - constant * constant);
        }
    }

    /// What leaving out each row gives, at one K.
    struct LeftOut {
        bool is_wanted = false;
        Lanes squared_errors = Lanes(0.0);
        Lanes least_slack = Lanes(1.0);

        void add(Lanes residual, Lanes slack) {
            const Lanes error = residual / slack;
            squared_errors = xsimd::fma(error, error, squared_errors);
            least_slack = xsimd::min(least_slack, slack);
        }
    };

    void deliver_without_unknowns() {
        LeftOut left_out;
        for (std::size_t i = 0; i < residuals_.size(); ++i) {
            left_out.add(residuals_[i], slacks_[i]);
        }
        deliver(0, left_out);
    }

    /// Forms these columns of Z a few rows at a time, and uses them up while they are in registers.
    template <std::size_t Width>
    void update_rows(std::size_t first, const std::array<Lanes*, Width> columns,
                     std::array<LeftOut, Width>& left_out) {
        const double* const entries = form().matrix()[0];
        const std::size_t stride = form().matrix().stride();
        Lanes* const residuals = residuals_.data();
        Lanes* const slacks = slacks_.data();
        const auto steps =
            make_block<1, Width>([&](auto /*r*/, auto c) { return factor_.row(first + c)[size_]; });
        in_pieces<block_rows>(0, residuals_.size(), [&](std::size_t top, auto height) {
            auto sums = make_block<height, Width>(zero_entry);
            accumulate<Sign::plus>(
                sums, first + Width,
                [&](auto j, auto r) { return Lanes(entries[j * stride + top + r]); },
                [&](auto j, auto c) { return columns[c][j]; });
            BVSWEEP_UNROLL
            for (std::size_t r = 0; r < height.value; ++r) {
                Lanes residual = residuals[top + r];
                Lanes slack = slacks[top + r];
                BVSWEEP_UNROLL
                for (std::size_t c = 0; c < Width; ++c) {
                    residual = minus_product(steps[0][c], sums[r][c], residual);
                    slack = minus_product(sums[r][c], sums[r][c], slack);
                    if (left_out[c].is_wanted) {
                        left_out[c].add(residual, slack);
                    }
                }
                residuals[top + r] = residual;
                slacks[top + r] = slack;
            }
        });
    }

    template <std::size_t Width>
    void add_columns(std::size_t first, const std::array<Lanes*, Width> columns) {
        std::array<LeftOut, Width> left_out;
        for (std::size_t k = ks_left_.begin;
             k < ks_left_.end && form().unknowns(k) <= first + Width; ++k) {
            left_out.at(form().unknowns(k) - first - 1).is_wanted = true;
        }
        update_rows(first, columns, left_out);
        for (std::size_t c = 0; c < Width; ++c) {
            add_column(first + c, columns[c]);
            deliver(first + c + 1, left_out[c]);
        }
        if (residuals_.size() * first > 100'000) {
            task_->poll();
        }
    }

    void add_column(std::size_t j, const Lanes* column) {
        const Lanes step = factor_.row(j)[size_];
        Lanes* const weights = weights_.data();
        const double* const squares = squares_.data();
        condition_ += sum_in_chains(j + 1, [=](std::size_t i, Lanes sum) {
            const Lanes entry = column[i];
            weights[i] = xsimd::fma(step, entry, weights[i]);
            return xsimd::fma(entry * entry, Lanes(squares[i]), sum);
        });
        if (task_->score == Score::gcv) {
            inverse_trace_ += sum_of_squares(column, j + 1);
        }
        trace_ += guarded_squares(form(), j);
        explained_ = xsimd::fma(step, step, explained_);
    }

    /// The minimum of RSS + λ‖w‖² is ‖y‖² − ‖c‖². That gives the RSS, unless the fit is so close
    /// that the difference is lost in rounding.
    [[nodiscard]] Lanes residual_squares(std::size_t count) const {
        const Lanes total(form().squares(form().unknowns()));
        const Lanes length = sum_of_squares(weights_.data(), count);
        const Lanes quick = total - xsimd::fma(penalties_, length, explained_);
        if (xsimd::all(quick >= 1e-8 * xsimd::fma(Lanes(trace_), length, total))) {
            return quick;
        }
        Lanes sum(0.0);
        for (std::size_t i = 0; i < form().rows(); ++i) {
            Lanes residual(form().targets()[i]);
            for (std::size_t j = 0; j < count; ++j) {
                residual = minus_product(Lanes(form().matrix()[j][i]), weights_[j], residual);
            }
            sum = xsimd::fma(residual, residual, sum);
        }
        return sum;
    }

    /// Writes the cells of the next K, if it has `count` unknowns.
    void deliver(std::size_t count, const LeftOut& left_out) {
        if (ks_left_.size() == 0 || form().unknowns(ks_left_.begin) != count) {
            return;
        }
        const Lanes squares = residual_squares(count);

        const FitOutput& out = task_->out;
        const auto samples = static_cast<double>(form().samples());
        const double unfitted =
            samples - static_cast<double>(count) - (form().is_centred() ? 1 : 0);
        const std::size_t lanes = std::min(lane_count, task_->penalties.size() - first_penalty_);
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            const auto of = [lane](const Lanes& values) { return doubles(&values)[lane]; };
            const std::size_t cell = task_->cell(ks_left_.begin, first_penalty_ + lane);
            std::transform(weights_.data(), weights_.data() + count,
                           form().unknowns_in(out.of(cell)), of);
            out.residual_squares[cell] = of(squares);
            bool is_accurate = are_accurate(trace_, of(penalties_), of(condition_));
            if (leaves_one_out()) {
                out.scores[cell] = of(left_out.squared_errors) / samples;
                is_accurate =
                    is_accurate && resolves_slack(of(left_out.least_slack), trace_ / of(penalties_),
                                                  of(condition_));
            } else if (task_->score == Score::gcv) {
                out.scores[cell] = gcv_score(form().samples(), of(squares),
                                             unfitted + of(penalties_) * of(inverse_trace_));
            }
            out.failed[cell] = is_accurate ? 0 : 1;
        }
        ++ks_left_.begin;
    }

    Lanes penalties_{};
    Lanes condition_{};      ///< Σ ‖aⱼ‖² (UᵀU)⁻¹ⱼⱼ
    Lanes inverse_trace_{};  ///< of UᵀU, for gcv
    Lanes explained_{};      ///< ‖c‖²
    double trace_ = 0;       ///< of AᵀA

    const RidgeTask* task_ = nullptr;
    std::size_t size_ = 0;
    std::size_t first_penalty_ = 0;  ///< that of the first lane
    IndexRange ks_left_;
    std::vector<double> products_;  ///< the upper triangle of Aᵀ[A, y], by rows
    std::vector<double> squares_;
    Triangle factor_;
    LaneVector inverses_, scratch_, weights_;
    LaneVector residuals_;
    LaneVector slacks_;  ///< 1 − each row's leverage
};

}  // namespace

std::unique_ptr<NormalEquations> make_primal_equations() {
    return std::make_unique<PrimalEquations>();
}

}  // namespace bvsweep::BVSWEEP_PATH
