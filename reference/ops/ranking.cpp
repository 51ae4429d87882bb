#include "reference/ops/ranking.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace dimfuzz::reference {
namespace {

using Objection = std::optional<std::string>;

Row ranked_row(const Tensor& x, const Dims& axes, const Point& at, bool descending) {
  Row row;
  for_each_point(axes, at, [&](const Point& point) { row.entries.emplace_back(point, x[point]); });
  row.is_ranked = std::ranges::all_of(row.entries, [](const Entry& entry) {
    return entry.value.specified() && !std::isnan(entry.value.real());
  });
  if (!row.is_ranked) return row;
  std::ranges::stable_sort(
      row.entries,
      [&](const Number& a, const Number& b) { return (descending ? less(b, a) : less(a, b)).truth(); },
      &Entry::value);
  return row;
}

bool tie(const Row& row, std::int64_t a, std::int64_t b) {
  return may_tie(row.entries[a].value, row.entries[b].value);
}

/// The first objection that a ranked row raises.
Objection first_objection(const Ranking& ranking,
                          const std::function<Objection(const Point&, const Row&)>& judge) {
  Objection objection;
  for_each_point(ranking.others().dims, {}, [&](const Point& at) {
    if (objection || !ranking.row(at).is_ranked) return;
    objection = judge(at, ranking.row(at));
    if (!objection) return;
    for (const Dim& dim : ranking.others().dims) *objection += fmt::format(", {}={}", dim, at[dim]);
  });
  return objection;
}

/// One result of `first_entries`.
struct Placing {
  Ranking ranking;
  Dim places;
  Freedom freedom;
  /// The axis whose indices it shows, or none for the values.
  std::optional<Dim> axis;

  [[nodiscard]] Number shown(const Entry& entry) const {
    return axis ? Number::of_int(DType::int64, entry.at[*axis]) : entry.value;
  }

  /// How many places of the row are specified.
  [[nodiscard]] std::int64_t filled(const Point& at, const Row& row) const {
    const std::int64_t count = places.size(at.only(ranking.others().dims));
    const bool is_open = !row.is_ranked || (freedom == Freedom::order && count > row.length());
    return is_open ? 0 : std::min(count, row.length());
  }

  /// The ranks of the entries that may take a specified place, in order.
  [[nodiscard]] std::vector<std::int64_t> candidates(const Point& at, const Row& row) const {
    const std::int64_t last = freedom == Freedom::order ? filled(at, row) - 1 : at[places];
    std::vector<std::int64_t> ranks;
    for (std::int64_t rank = 0; rank < row.length(); ++rank) {
      if (tie(row, rank, last) || (freedom == Freedom::order && rank < last)) ranks.push_back(rank);
    }
    return ranks;
  }

  [[nodiscard]] Number element(const Point& at, DType dtype) const {
    const Row& row = ranking.row(at);
    const bool is_filled = at[places] < filled(at, row);
    Number result = is_filled ? shown(row.entries[at[places]]) : Number::unspecified(dtype);
    if (axis) return result;
    if (!is_filled) {
      for (const Entry& entry : row.entries) result = result.kinked_by(entry.value);
    } else if (const auto rivals = candidates(at, row); rivals.size() > 1) {
      for (const std::int64_t rank : rivals) result = result.kinked_by(row.entries[rank].value);
    }
    return result;
  }

  [[nodiscard]] bool admits(const Point& at, const Number& got) const {
    const Row& row = ranking.row(at);
    return std::ranges::any_of(candidates(at, row),
                               [&](std::int64_t rank) { return shown(row.entries[rank]).admits(got); });
  }

  /// Gives each place the best unused entry that explains it. Only ties with the last may be left over.
  [[nodiscard]] Objection objection(const Point& at, const Row& row, const ElementAt& got) const {
    const std::int64_t count = filled(at, row);
    std::vector<bool> is_used(row.length());
    for (std::int64_t place = 0; place < count; ++place) {
      const Point here = at.with(places, place);
      if (!is_inside(ranking.others().dims, here)) return std::nullopt;
      const std::vector<std::int64_t> ranks = candidates(here, row);
      const auto found = std::ranges::find_if(ranks, [&](std::int64_t rank) {
        return !is_used[rank] && shown(row.entries[rank]).admits(got(here));
      });
      if (found == ranks.end()) return fmt::format("an element is taken twice, at {}={}", places, place);
      is_used[*found] = true;
    }
    for (std::int64_t rank = 0; rank < count; ++rank) {
      if (!is_used[rank] && !tie(row, rank, count - 1)) return fmt::format("rank {} is left out", rank);
    }
    return std::nullopt;
  }
};

Tensor placed(const Placing& placing) {
  Type type = placing.ranking.others().with({placing.places});
  if (placing.axis) type = {type.dims, DType::int64, placing.axis};
  Tensor result = tabulate(type, [&](const Point& at) { return placing.element(at, type.dtype); });
  result.is_width_open = placing.axis.has_value();
  if (placing.freedom == Freedom::none) return result;
  result.is_also_right = [placing](const Point& at, const Number& got) { return placing.admits(at, got); };
  result.objection = [placing](const ElementAt& got) {
    return first_objection(placing.ranking,
                           [&](const Point& at, const Row& row) { return placing.objection(at, row, got); });
  };
  return result;
}

std::int64_t rank_of(const Row& row, const Dim& axis, const Point& at) {
  return std::ranges::find(row.entries, at[axis], [&](const Entry& entry) { return entry.at[axis]; }) -
         row.entries.begin();
}

Objection mask_objection(const Row& row, Count count, const ElementAt& got) {
  std::int64_t kept = 0;
  std::optional<std::int64_t> first_dropped;
  for (std::int64_t rank = 0; rank < row.length(); ++rank) {
    if (!got(row.entries[rank].at).truth()) {
      first_dropped = first_dropped.value_or(rank);
      continue;
    }
    if (first_dropped && !tie(row, *first_dropped, rank))
      return "an element is kept while a larger one is not";
    ++kept;
  }
  if (kept >= std::min(count.least, row.length()) && kept <= count.most) return std::nullopt;
  return fmt::format("{} elements are kept, not {}", kept, std::min(count.least, row.length()));
}

}  // namespace

Ranking::Ranking(const Tensor& x, const Dims& axes, bool descending)
    : axes_(axes), others_(x.type().without(axes)), rows_(std::make_shared<std::vector<Row>>(1)) {
  numbers_ = tabulate({others_.dims, DType::int64}, [&](const Point& at) {
    rows_->push_back(ranked_row(x, axes, at, descending));
    return Number::of_int(DType::int64, std::ssize(*rows_) - 1);
  });
}

const Row& Ranking::row(const Point& at) const {
  // The first stands for the rows that do not exist.
  const Number number = numbers_[at];
  return (*rows_)[number.specified() ? number.integer() : 0];
}

std::vector<Tensor> first_entries(const Ranking& ranking, const Dim& places, Freedom freedom) {
  std::vector results{placed({ranking, places, freedom, std::nullopt})};
  for (const Dim& axis : ranking.axes()) results.push_back(placed({ranking, places, freedom, axis}));
  return results;
}

Tensor first_mask(const Type& type, const Ranking& ranking, const CountAt& count) {
  const Dim axis = ranking.axes().front();
  Tensor mask = tabulate(type, [&](const Point& at) {
    const Row& row = ranking.row(at);
    const std::optional<Count> kept = row.is_ranked ? count(at, row) : std::nullopt;
    return kept ? Number::of_bool(rank_of(row, axis, at) < kept->least) : Number::unspecified(DType::boolean);
  });
  mask.is_also_right = [=](const Point& at, const Number& got) {
    const Row& row = ranking.row(at);
    const std::int64_t rank = rank_of(row, axis, at);
    const auto [least, most] = *count(at, row);
    if (got.truth()) return rank < most || (most > 0 && tie(row, rank, most - 1));
    return least < row.length() && tie(row, rank, least);
  };
  mask.objection = [=](const ElementAt& got) {
    return first_objection(ranking, [&](const Point& at, const Row& row) {
      const std::optional<Count> kept = count(at, row);
      return kept ? mask_objection(row, *kept, got) : std::nullopt;
    });
  };
  return mask;
}

}  // namespace dimfuzz::reference
