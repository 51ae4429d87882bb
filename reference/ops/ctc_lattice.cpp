// A recurrence on Numbers would take the errors of each frame's states for independent, and give a gradient's
// bound that grows with the square of the frames. So it runs on plain reals, once with the scores and once
// with each raised by its bound, and the slopes are stated, as those of `log_sum_exp` are.
#include "reference/ops/ctc_lattice.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "reference/functions.hpp"
#include "reference/work.hpp"

namespace dimfuzz::reference {
namespace {

/// Wide enough that the difference of two runs is a float64 bound and not rounding noise.
using Real = long double;
using Reals = std::vector<Real>;
constexpr Real impossible = -std::numeric_limits<Real>::infinity();

constexpr std::int64_t work_per_cell = 24;

/// Joins the scores of two sets of alignments.
using Join = Real (*)(Real, Real);

Real larger(Real a, Real b) { return std::max(a, b); }

Real log_add(Real a, Real b) {
  if (a == impossible || b == impossible) return std::max(a, b);
  return std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

/// A cell is a frame and a state, row-major. The states are the targets, with a blank before and after each.
/// An alignment is a path with one cell in each frame.
class Lattice {
 public:
  explicit Lattice(const CtcProblem& problem)
      : label_loop_(problem.topology.label_loop), frames_(problem.frames), labels_{problem.topology.blank} {
    for (const std::int64_t target : problem.targets) labels_.insert(labels_.end(), {target, labels_[0]});
    spend(frames_ * std::ssize(labels_) * work_per_cell);
    scores_.reserve(frames_ * labels_.size());
    for (std::int64_t frame = 0; frame < frames_; ++frame) {
      for (const std::int64_t label : labels_) scores_.push_back(problem.score(frame, label));
    }
  }

  /// By cell.
  [[nodiscard]] const std::vector<Number>& scores() const { return scores_; }

  /// Joins all paths, each of which counts as the sum of `weight(score)` over its cells.
  [[nodiscard]] Real total(Join join, const auto& weight) const {
    return arrivals(labels_, weights(weight), join).back();
  }

  /// The same by cell, for the paths through it.
  [[nodiscard]] Reals through(Join join, const auto& weight) const {
    Reals cells = weights(weight);
    const Reals before = arrivals(labels_, cells, join);
    const Reals after = arrivals({labels_.rbegin(), labels_.rend()}, {cells.rbegin(), cells.rend()}, join);
    for (std::size_t cell = 0; cell < cells.size(); ++cell)
      cells[cell] += before[cell] + after[cells.size() - 1 - cell];
    return cells;
  }

 private:
  [[nodiscard]] Reals weights(const auto& weight) const {
    Reals cells(scores_.size());
    std::ranges::transform(scores_, cells.begin(), weight);
    return cells;
  }

  /// Joins the paths up to each cell, without its own weight. One more frame follows, which ends in all
  /// paths.
  [[nodiscard]] Reals arrivals(const Labels& labels, const Reals& weights, Join join) const {
    const std::size_t states = labels.size();
    Reals cells(weights.size() + states, impossible);
    cells[0] = 0;
    if (states > 1 && frames_ > 0) cells[1] = 0;
    for (std::size_t cell = states; cell < cells.size(); ++cell) {
      const std::size_t state = cell % states;
      const auto come_from = [&](std::size_t states_back) {
        const std::size_t earlier = cell - states - states_back;
        cells[cell] = join(cells[cell], cells[earlier] + weights[earlier]);
      };
      const bool is_label = state % 2 == 1;
      if (!is_label || label_loop_) come_from(0);
      if (state > 0) come_from(1);
      if (is_label && state > 1 && (!label_loop_ || labels[state] != labels[state - 2])) come_from(2);
    }
    return cells;
  }

  bool label_loop_;
  std::int64_t frames_;
  /// By state.
  Labels labels_;
  std::vector<Number> scores_;
};

Real as_given(const Number& score) { return score.real(); }

/// Raises a score by its bound, and by its share of the rounding when an alignment's scores are added up.
auto raised_in(const CtcProblem& problem) {
  const double rounding = static_cast<double>(problem.frames) * facts_of(problem.dtype).epsilon;
  return [=](const Number& score) -> Real {
    if (!score.is_finite()) return score.real();
    const double size = std::abs(score.real());
    return Real{score.real()} +
           Number::computed(score.dtype(), 0, size, score.error() + rounding * size).error();
  };
}

bool may_overflow(const Lattice& lattice, DType dtype) {
  const auto size = [](const Number& score) { return score.is_finite() ? std::abs(score.real()) : 0; };
  return lattice.total(larger, size) >= facts_of(dtype).largest;
}

bool varies(const Lattice& lattice) { return std::ranges::any_of(lattice.scores(), &Number::varies); }

/// An alignment with a score of `-inf` has no slope by any of its scores.
Number kinked_by_impossible_paths(Number total, const Lattice& lattice) {
  const Reals flaws = lattice.through(larger, [](const Number& score) { return score.is_finite() ? 0 : 1; });
  for (std::size_t cell = 0; cell < flaws.size(); ++cell) {
    if (flaws[cell] > 0) total = total.kinked_by(lattice.scores()[cell]);
  }
  return total;
}

}  // namespace

Number all_alignments(const CtcProblem& problem) {
  const DType dtype = problem.dtype;
  const Lattice lattice(problem);
  const Real value = lattice.total(log_add, as_given);
  if (value == impossible || may_overflow(lattice, dtype)) return Number::unspecified(dtype);

  // A library rounds once for each alignment that it adds, or else a few times in each frame, where even
  // scores of 0 have grown to the log of the number of alignments.
  const double log_count = lattice.total(log_add, [](const Number&) { return 0; });
  const double roundings =
      8 + std::min(std::exp(log_count), 4 * static_cast<double>(problem.frames) * (1 + log_count));
  const double spread = lattice.total(log_add, raised_in(problem)) - value;
  const double error_of_probability = std::expm1(spread) + roundings * facts_of(dtype).epsilon;
  Number total =
      Number::computed(dtype, value, std::abs(value) + log_count, -std::log1p(-error_of_probability));
  if (!varies(lattice)) return total;

  // The slope by a cell's score is the share of the probability that goes through the cell.
  const Reals through = lattice.through(log_add, as_given);
  const Reals raised = lattice.through(log_add, raised_in(problem));
  Number dual = total;
  for (std::size_t cell = 0; cell < through.size(); ++cell) {
    if (through[cell] == impossible) continue;
    const Number part = Number::computed(dtype, through[cell], 0, raised[cell] - through[cell]);
    dual = dual.with_slope(lattice.scores()[cell], exp(part - total));
  }
  return kinked_by_impossible_paths(dual, lattice);
}

Number best_alignment(const CtcProblem& problem) {
  const DType dtype = problem.dtype;
  const Lattice lattice(problem);
  const Real value = lattice.total(larger, as_given);
  if (value == impossible || may_overflow(lattice, dtype)) return Number::unspecified(dtype);
  if (problem.frames == 0) return Number::of_int(dtype, 0);
  Number best = Number::computed(dtype, value, 0, lattice.total(larger, raised_in(problem)) - value);
  if (!varies(lattice)) return best;

  // Without a tie, only the best alignment's cells can reach its score: one in each frame.
  const auto may_win = [least = value - best.error()](Real raised) { return raised >= least; };
  const Reals raised = lattice.through(larger, raised_in(problem));
  const bool is_tied = std::ranges::count_if(raised, may_win) > problem.frames;
  const Number slope = is_tied ? Number::unspecified(dtype) : Number::of_int(dtype, 1);
  for (std::size_t cell = 0; cell < raised.size(); ++cell) {
    if (may_win(raised[cell])) best = best.with_slope(lattice.scores()[cell], slope);
  }
  return kinked_by_impossible_paths(best, lattice);
}

}  // namespace dimfuzz::reference
