#include "reference/ops/ranking.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "reference/row_table.hpp"
#include "reference/work.hpp"

namespace dimfuzz::reference {
namespace {

using Objection = std::optional<std::string>;
using Ranks = std::ranges::iota_view<std::int64_t, std::int64_t>;

/// For sorting.
constexpr std::int64_t work_per_entry = 16;

Row ranked_row(const Tensor& x, const Dims& axes, const Point& at, bool descending) {
  spend(volume(axes) * work_per_entry);
  // A point is large, so its flat index stands for it until the order is known.
  using Cell = std::pair<Number, std::int64_t>;
  std::vector<Cell> cells;
  cells.reserve(volume(axes));
  for_each_point(axes, at,
                 [&](const Point& point) { cells.emplace_back(x[point], flat_index(axes, point)); });
  const auto is_ordinary = [](const Number& value) { return value.specified() && !std::isnan(value.real()); };
  Row row{.is_ranked = std::ranges::all_of(cells, is_ordinary, &Cell::first)};
  if (row.is_ranked) {
    std::ranges::stable_sort(
        cells,
        [&](const Number& a, const Number& b) { return (descending ? less(b, a) : less(a, b)).truth(); },
        &Cell::first);
  }
  row.entries.reserve(cells.size());
  for (auto& [value, index] : cells)
    row.entries.emplace_back(with_flat_index(at, axes, index), std::move(value));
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
  /// Whether an entry has a tangent.
  bool varies;

  [[nodiscard]] Number shown(const Entry& entry) const {
    return axis ? Number::of_int(DType::int64, entry.at[*axis]) : entry.value;
  }

  /// How many places of the row are specified.
  [[nodiscard]] std::int64_t filled(const Point& at, const Row& row) const {
    const std::int64_t count = places.size(at.only(ranking.others().dims));
    const bool is_open = !row.is_ranked || (freedom == Freedom::order && count > row.length());
    return is_open ? 0 : std::min(count, row.length());
  }

  /// The ranks of the entries that may take a specified place. Those that tie are neighbours.
  [[nodiscard]] Ranks candidates(const Point& at, const Row& row) const {
    const std::int64_t last = freedom == Freedom::order ? filled(at, row) - 1 : at[places];
    const auto ties = [&](std::int64_t rank) { return tie(row, rank, last); };
    const auto end_of = [](Ranks ranks, const auto& holds) {
      return *std::ranges::partition_point(ranks, holds);
    };
    return Ranks(freedom == Freedom::order ? 0 : end_of(Ranks(0, last), std::not_fn(ties)),
                 end_of(Ranks(last, row.length()), ties));
  }

  [[nodiscard]] Number element(const Point& at, DType dtype) const {
    const Row& row = ranking.row(at);
    const bool is_filled = at[places] < filled(at, row);
    Number result = is_filled ? shown(row.entries[at[places]]) : Number::unspecified(dtype);
    if (axis || !varies) return result;
    spend(is_filled ? std::ssize(candidates(at, row)) : row.length());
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
    std::int64_t first_unused = 0;
    for (std::int64_t place = 0; place < count; ++place) {
      const Point here = at.with(places, place);
      if (!is_inside(ranking.others().dims, here)) return std::nullopt;
      while (is_used[first_unused]) ++first_unused;
      const Ranks all = candidates(here, row);
      const Ranks ranks(std::clamp(first_unused, all.front(), all.back() + 1), all.back() + 1);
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

/// The rank of each entry, by its index along the one axis.
std::vector<std::int64_t> ranks_by_index(const Row& row, const Dim& axis) {
  std::vector<std::int64_t> ranks(axis.largest(), row.length());
  for (std::int64_t rank = 0; rank < row.length(); ++rank) ranks[row.entries[rank].at[axis]] = rank;
  return ranks;
}

bool has_tangent(const Ranking& ranking) {
  bool found = false;
  for_each_point(ranking.others().dims, {}, [&](const Point& at) {
    found = found || std::ranges::any_of(ranking.row(at).entries, &Number::varies, &Entry::value);
  });
  return found;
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
  std::vector results{placed({ranking, places, freedom, std::nullopt, has_tangent(ranking)})};
  for (const Dim& axis : ranking.axes()) results.push_back(placed({ranking, places, freedom, axis, false}));
  return results;
}

Tensor first_mask(const Type& type, const Ranking& ranking, const CountAt& count) {
  const Dim axis = ranking.axes().front();
  const RowTable<std::vector<std::int64_t>> ranks(
      ranking.others().dims, [&](const Point& at) { return ranks_by_index(ranking.row(at), axis); });
  const RowTable<std::optional<Count>> counts(ranking.others().dims, [&](const Point& at) {
    return ranking.row(at).is_ranked ? count(at, ranking.row(at)) : std::nullopt;
  });
  Tensor mask = tabulate(type, [&](const Point& at) {
    const std::optional<Count>& kept = counts[at];
    return kept ? Number::of_bool(ranks[at][at[axis]] < kept->least) : Number::unspecified(DType::boolean);
  });
  mask.is_also_right = [=](const Point& at, const Number& got) {
    const Row& row = ranking.row(at);
    const std::int64_t rank = ranks[at][at[axis]];
    const auto [least, most] = *counts[at];
    if (got.truth()) return rank < most || (most > 0 && tie(row, rank, most - 1));
    return least < row.length() && tie(row, rank, least);
  };
  mask.objection = [=](const ElementAt& got) {
    return first_objection(ranking, [&](const Point& at, const Row& row) {
      const std::optional<Count>& kept = counts[at];
      return kept ? mask_objection(row, *kept, got) : std::nullopt;
    });
  };
  return mask;
}

}  // namespace dimfuzz::reference
