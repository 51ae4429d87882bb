// The ops of the index family that send elements to the cells that indices name.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

#include "reference/call.hpp"
#include "reference/functions.hpp"
#include "reference/ops/reduce.hpp"
#include "reference/row_table.hpp"

namespace dimfuzz::reference {
namespace {

/// The elements that meet in one cell, and where each lies along the last of `indices_dim`.
struct Arrivals {
  Numbers elements;
  std::vector<std::int64_t> positions;
};

/// Which elements of the source go to which cell.
class Routes {
 public:
  Routes(const Call& call, bool masked)
      : source_(call.tensor("source")),
        indices_(call.tensor("indices")),
        from_(call.dims("indices_dim")),
        to_(call.dims("out_dim")),
        kept_(source_.type().without(from_)),
        masked_(masked) {
    require(is_int(indices_.dtype()), "indices must be ints");
    require(std::ranges::all_of(elements_along(indices_, indices_.dims(), {}, masked), &Number::specified),
            "indices must be specified, and without 'use_mask' have no padding");
    require(contains_all(source_.dims(), indices_.dims()), "the source lacks dims of the indices");
    if (!call.has("out_dim") && indices_.type().sparse_dim) to_ = {*indices_.type().sparse_dim};
    require(!from_.empty() && !to_.empty(), "scatter needs an 'indices_dim', and an 'out_dim' or sparse_dim");
    for (const Dim& dim : to_) {
      require(!overlap(dim.dependencies(), source_.dims() - indices_.dims()),
              "dim {} depends on a dim that the indices lack", dim);
    }
    require_distinct(type().dims);
    require_in_range();
    departures_.emplace(kept_.dims, [&](const Point& row) { return departures_from(row); });
  }

  [[nodiscard]] const Dims& from() const { return from_; }
  [[nodiscard]] Type type() const { return kept_.with(to_); }

  [[nodiscard]] Arrivals at(const Point& cell) const {
    const std::vector<Departure>& row = (*departures_)[cell];
    Arrivals arrivals;
    const auto add = [&](const Departure& departure) {
      arrivals.elements.push_back(departure.element);
      arrivals.positions.push_back(departure.position);
    };
    std::ranges::for_each(std::ranges::equal_range(row, flat_index(to_, cell), {}, &Departure::index), add);
    if (!row.empty() && row.front().index == anywhere) add(row.front());
    return arrivals;
  }

 private:
  /// In place of an index that is unspecified.
  static constexpr std::int64_t anywhere = -1;

  struct Departure {
    std::int64_t index;
    Number element;
    std::int64_t position;
  };

  /// In order of their index.
  [[nodiscard]] std::vector<Departure> departures_from(const Point& row) const {
    std::vector<Departure> departures;
    (masked_ ? for_each_point : for_each_cell)(from_, row, [&](const Point& origin) {
      const Number index = indices_[origin];
      departures.emplace_back(index.specified() ? index.integer() : anywhere,
                              index.specified() ? source_[origin] : Number::unspecified(source_.dtype()),
                              origin[from_.back()]);
    });
    std::ranges::stable_sort(departures, {}, &Departure::index);
    return departures;
  }

  void require_in_range() const {
    const Dims rows = indices_.type().without(from_).dims;
    for_each_point(indices_.dims(), {}, [&](const Point& origin) {
      const std::int64_t index = indices_[origin].integer();
      require<OutOfRange>(index >= 0 && index < volume(to_), "index {} is outside {}", index, to_);
      const Point cell = with_flat_index(origin.only(rows), to_, index);
      require<OutOfRange>(is_inside(to_, cell), "index {} is outside its sequence of {}", index, to_);
    });
  }

  Tensor source_;
  Tensor indices_;
  Dims from_;
  Dims to_;
  Type kept_;
  bool masked_;
  /// Made once the call is known to be valid.
  std::optional<RowTable<std::vector<Departure>>> departures_;
};

/// Unlike `log_sum_exp`, lets the slopes follow from the formula.
Number shifted_log_sum_exp(DType dtype, const Numbers& terms) {
  const Number peak = largest(dtype, terms).constant();
  if (!peak.is_finite()) return std::ranges::fold_left(terms, peak, std::mem_fn(&Number::kinked_by));
  Numbers weights;
  for (const Number& term : terms) weights.push_back(exp(term - peak));
  return peak + log(stepwise_sum(dtype, weights));
}

Number log_mean_exp(DType dtype, const Numbers& terms) {
  return shifted_log_sum_exp(dtype, terms) - log(Number::of_int(dtype, std::ssize(terms)));
}

Number stepwise_mean(DType dtype, const Numbers& terms) {
  return stepwise_sum(dtype, terms) / Number::of_int(dtype, std::ssize(terms));
}

Number zero(DType dtype) { return Number::of_int(dtype, 0); }

Number highest(DType dtype) {
  if (is_float(dtype)) return Number::of_real(dtype, std::numeric_limits<double>::infinity());
  return Number::of_int(dtype, facts_of(dtype).greatest);
}

Number lowest(DType dtype) {
  return is_float(dtype) ? -highest(dtype) : Number::of_int(dtype, -highest(dtype).integer() - 1);
}

struct Mode {
  std::string_view name;
  DTypes dtypes;
  /// Of one or more terms.
  Number (*reduce)(DType, const Numbers&);
  Number (*default_fill)(DType);
};

constexpr std::array modes{
    Mode{"sum", DTypes::numeric, [](DType dtype, const Numbers& terms) { return stepwise_sum(dtype, terms); },
         zero},
    Mode{"max", DTypes::numeric, largest, lowest},
    Mode{"min", DTypes::numeric, smallest, highest},
    Mode{"mean", DTypes::floating, stepwise_mean, zero},
    Mode{"logsumexp", DTypes::floating, shifted_log_sum_exp, lowest},
    Mode{"logmeanexp", DTypes::floating, log_mean_exp, lowest},
};

Results reduce_cells(const Call& call, const Routes& routes, std::string_view mode_name) {
  const Mode& mode = *std::ranges::find(modes, mode_name, &Mode::name);
  const DType dtype = routes.type().dtype;
  require(contains(mode.dtypes, dtype), "mode {} does not take {}", mode.name, name_of(dtype));
  const Number fill = call.has("fill_value") ? call.number("fill_value", dtype) : mode.default_fill(dtype);
  Tensor result = tabulate(routes.type(), [&](const Point& cell) {
    const Numbers terms = routes.at(cell).elements;
    return terms.empty() ? fill : mode.reduce(dtype, terms);
  });
  if (!call.has("fill_value")) {
    result.is_also_right = [routes](const Point& cell, const Number& got) {
      return !got.truth() && routes.at(cell).elements.empty();
    };
  }
  return {result};
}

/// The positions of all the largest arrivals. None if that is not known.
std::vector<std::int64_t> winners(const Arrivals& arrivals) {
  std::vector<std::int64_t> positions;
  if (arrivals.elements.empty()) return positions;
  const Number best = largest(arrivals.elements.front().dtype(), arrivals.elements);
  for (const auto& [element, position] : std::views::zip(arrivals.elements, arrivals.positions)) {
    const Number is_best = equal(element, best);
    if (is_best.specified() && is_best.truth()) positions.push_back(position);
  }
  return positions;
}

Results argmax_of_cells(const Routes& routes, const Term& fill_value) {
  require(routes.from().size() == 1, "argmax takes one 'indices_dim'");
  // A target may choose int32.
  const Number fill = Number::of_term(DType::int32, fill_value.is<None>() ? Term{-1} : fill_value);
  Tensor result = tabulate({routes.type().dims, DType::int64, routes.from().front()}, [&](const Point& cell) {
    const Arrivals arrivals = routes.at(cell);
    if (arrivals.elements.empty()) return fill.to(DType::int64);
    const std::vector<std::int64_t> best = winners(arrivals);
    return best.empty() ? Number::unspecified(DType::int64) : Number::of_int(DType::int64, best.front());
  });
  result.is_also_right = [routes](const Point& cell, const Number& got) {
    return std::ranges::contains(winners(routes.at(cell)), got.integer());
  };
  result.is_width_open = true;
  return {result};
}

Results scatter(const Call& call) {
  const Routes routes(call, call.flag("use_mask", true));
  const std::string& mode = call.text("mode");
  return mode == "argmax" ? argmax_of_cells(routes, call["fill_value"]) : reduce_cells(call, routes, mode);
}

}  // namespace

void define_scatters(Meanings& ops) {
  ops["scatter"] = scatter;
  for (const std::string_view op : {"scatter_mean", "scatter_logsumexp", "scatter_logmeanexp"}) {
    ops[op] = [mode = op.substr(op.find('_') + 1)](const Call& call) {
      return reduce_cells(call, Routes(call, /*masked=*/true), mode);
    };
  }
  ops["scatter_argmax"] = [](const Call& call) {
    return argmax_of_cells(Routes(call, /*masked=*/true), call["invalid_idx"]);
  };
}

}  // namespace dimfuzz::reference
