#include <algorithm>
#include <cmath>
#include <numeric>

#include "bvsweep/learn/dense/algebra.hpp"
#include "bvsweep/learn/linear/ridge/lanes/inverse_factor.hpp"

namespace bvsweep::BVSWEEP_PATH {
namespace {

// With C = (AAᵀ + λI)⁻¹ and α = C y, the fit is Aᵀα and I − H = λC. So a row that is left out has
// the error αᵢ/Cᵢᵢ, also at λ = 0. Each K has its own AAᵀ, so the lanes take any cells.
//
// Centring gives AAᵀ the eigenvalue 0, along the constant u. Adding `lift` × uuᵀ removes that and
// leaves α alone; uuᵀ/(lift + λ) is then taken off the inverse.
class DualEquations final : public NormalEquations {
public:
    void solve(const RidgeTask& task, IndexRange ks) override {
        task_ = &task;
        rows_ = task.form.rows();
        products_.assign(rows_, rows_);
        factor_.resize(rows_, 1);
        seats_.clear();
        Seat seat;
        for (std::size_t k = ks.begin; k < ks.end; ++k) {
            add_unknowns(seat, task.form.unknowns(k));
            for (std::size_t penalty = 0; penalty < task.penalties.size(); ++penalty) {
                seat.cell = task.cell(k, penalty);
                seat.penalty = task.penalties[penalty];
                seats_.push_back(seat);
                const bool is_last_penalty = penalty + 1 == task.penalties.size();
                if (seats_.size() == lane_count || is_last_penalty) {
                    load_lanes(seats_.size() - std::min(seats_.size(), penalty + 1), seat.lift);
                }
                if (seats_.size() == lane_count || (is_last_penalty && k + 1 == ks.end)) {
                    solve_lanes();
                    seats_.clear();
                }
            }
        }
    }

private:
    /// The cell in one lane.
    struct Seat {
        std::size_t cell = 0;
        std::size_t unknowns = 0;
        double penalty = 0;
        double trace = 0;  ///< of AAᵀ
        double guarded_trace = 0;
        double lift = 0;
    };

    [[nodiscard]] const PlainForm& form() const { return task_->form; }

    void add_unknowns(Seat& seat, std::size_t count) {
        const std::size_t first = seat.unknowns;
        const MatrixView added = form().matrix().all().columns(first, count - first);
        Pacer pacer(task_->poll);
        subtract_outer(added, added, products_.all(), pacer);
        for (; seat.unknowns < count; ++seat.unknowns) {
            seat.trace += form().squares(seat.unknowns);
            seat.guarded_trace += guarded_squares(form(), seat.unknowns);
        }
        seat.lift = form().is_centred() ? seat.trace / static_cast<double>(rows_) : 0;
    }

    /// Puts the present AAᵀ into the lanes from `first_lane` on.
    void load_lanes(std::size_t first_lane, double lift) {
        Lanes numbers;
        std::iota(doubles(&numbers), doubles(&numbers) + lane_count, 0.0);
        const auto is_loaded = numbers >= Lanes(static_cast<double>(first_lane));
        const double* const constant = form().constant();
        for (std::size_t i = 0; i < rows_; ++i) {
            Lanes* const row = factor_.row(i);
            const double* const products = products_[i];
            const double lifted = lift * constant[i];
            for (std::size_t j = i; j < rows_; ++j) {
                row[j] =
                    xsimd::select(is_loaded, Lanes(lifted * constant[j] - products[j]), row[j]);
            }
        }
    }

    [[nodiscard]] Lanes of_seats(double Seat::*member) const {
        Lanes values;
        for (std::size_t lane = 0; lane < lane_count; ++lane) {
            doubles(&values)[lane] = seats_[std::min(lane, seats_.size() - 1)].*member;
        }
        return values;
    }

    void solve_lanes() {
        const Lanes penalties = of_seats(&Seat::penalty);
        for (std::size_t i = 0; i < rows_; ++i) {
            factor_.row(i)[i] += penalties;
            factor_.row(i)[rows_] = Lanes(form().targets()[i]);
        }
        factor_shifted(factor_, 0, factor_, inverses_);
        task_->poll();
        duals_.resize(rows_);
        back_substitute<1>(factor_, inverses_, rows_,
                           [&](std::size_t i, auto...) { return factor_.row(i)[rows_]; },
                           {duals_.data()});
        diagonal_.assign(rows_, Lanes(0.0));
        const auto is_settled = [](const Seat& seat) {
            return are_accurate(seat.guarded_trace, seat.penalty, HUGE_VAL);
        };
        if (task_->score != Score::none || !std::all_of(seats_.begin(), seats_.end(), is_settled)) {
            find_diagonal(of_seats(&Seat::lift) + penalties);
        }
        expand();
        for (std::size_t lane = 0; lane < seats_.size(); ++lane) {
            assess(lane);
        }
    }

    void find_diagonal(Lanes constant_eigenvalue) {
        for_inverse_columns(factor_, inverses_, scratch_, [&](auto first, const auto& columns) {
            for (const Lanes* const column : columns) {
                for (std::size_t i = 0; i < first + columns.size(); ++i) {
                    diagonal_[i] = xsimd::fma(column[i], column[i], diagonal_[i]);
                }
            }
            if (first > 300) {
                task_->poll();
            }
        });
        for (std::size_t i = 0; form().is_centred() && i < rows_; ++i) {
            diagonal_[i] -= form().constant()[i] * form().constant()[i] / constant_eigenvalue;
        }
    }

    void expand() {
        const Columns& matrix = form().matrix();
        in_pieces<8>(0, seats_.back().unknowns, [&](std::size_t first, auto height) {
            auto sums = make_block<height, 1>(zero_entry);
            accumulate<Sign::plus>(
                sums, rows_, [&](auto i, auto r) { return Lanes(matrix[first + r][i]); },
                [&](auto i, auto /*c*/) { return duals_[i]; });
            const auto found = sums;  // indexed at run time, which would keep `sums` in memory
            for (std::size_t lane = 0; lane < seats_.size(); ++lane) {
                double* const weights = form().unknowns_in(task_->out.of(seats_[lane].cell));
                for (std::size_t j = first; j < std::min(first + height, seats_[lane].unknowns);
                     ++j) {
                    weights[j] = doubles(found[j - first].data())[lane];
                }
            }
        });
    }

    void assess(std::size_t lane) const {
        const Seat& seat = seats_[lane];
        const auto of = [lane](const Lanes& values) { return doubles(&values)[lane]; };
        double inverse_trace = 0;
        for (const Lanes& entry : diagonal_) {
            inverse_trace += std::abs(of(entry));
        }
        double squares = 0;
        double errors = 0;
        for (std::size_t i = 0; i < rows_; ++i) {
            const double dual = of(duals_[i]);
            squares += std::pow(seat.penalty * dual, 2);
            if (task_->score != Score::none) {
                errors += std::pow(
                    dual / (task_->score == Score::loo ? of(diagonal_[i]) : inverse_trace), 2);
            }
        }
        const FitOutput& out = task_->out;
        const std::size_t samples = form().samples();
        out.residual_squares[seat.cell] = squares;
        out.failed[seat.cell] =
            are_accurate(seat.guarded_trace, seat.penalty, seat.guarded_trace * inverse_trace) ? 0
                                                                                               : 1;
        if (task_->score == Score::loo) {
            out.scores[seat.cell] = errors / static_cast<double>(samples);
        } else if (task_->score == Score::gcv) {
            // Without copies of rows λ cancels, which gives the limit at λ = 0.
            const auto copies = static_cast<double>(samples - rows_);
            out.scores[seat.cell] =
                copies == 0 ? gcv_score(samples, errors, 1)
                            : gcv_score(samples, squares, copies + seat.penalty * inverse_trace);
        }
    }

    const RidgeTask* task_ = nullptr;
    std::size_t rows_ = 0;
    std::vector<Seat> seats_;
    Columns products_;  ///< −AAᵀ, from its diagonal on
    Triangle factor_;
    LaneVector inverses_, scratch_, duals_;
    LaneVector diagonal_;  ///< of C
};

}  // namespace

std::unique_ptr<NormalEquations> make_dual_equations() {
    return std::make_unique<DualEquations>();
}

}  // namespace bvsweep::BVSWEEP_PATH
