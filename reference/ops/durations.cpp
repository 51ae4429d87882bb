// The loss ops that count the frames of a CTC path.
#include <fmt/ranges.h>

#include "reference/ops/parts.hpp"
#include "reference/row_table.hpp"

namespace dimfuzz::reference {
namespace {

using Counts = std::vector<std::int64_t>;

/// Blanks, a label, blanks and so on. A label lasts for as long as it is repeated.
Counts with_label_loop(const std::vector<Number>& path, std::int64_t blank) {
  Counts counts{0};
  std::int64_t previous = blank;
  for (const Number& frame : path) {
    if (frame.integer() == blank) {
      ++counts.back();
    } else if (frame.integer() == previous) {
      ++counts[counts.size() - 2];
    } else {
      counts.insert(counts.end(), {1, 0});
    }
    previous = frame.integer();
  }
  return counts;
}

Counts of_blanks(const std::vector<Number>& path, std::int64_t blank) {
  Counts counts{0};
  for (const Number& frame : path) {
    if (frame.integer() == blank) {
      ++counts.back();
    } else {
      counts.push_back(0);
    }
  }
  return counts;
}

Results durations(const Call& call, bool label_loop) {
  const Tensor& path = call.tensor("path");
  const Dim& time = call.dim("path_spatial_dim");
  const Dims rows = path.type().without({time}).dims;
  require(is_specified(path), "'path' must be specified");
  require(contains_all(rows, time.dependencies()), "'path' lacks a dim that {} depends on", time);
  for (const Dim& row : rows) require(!contains(row.dependencies(), time), "dim {} depends on {}", row, time);
  const RowTable<Counts> counts(rows, [&](const Point& row) {
    return (label_loop ? with_label_loop : of_blanks)(elements_along(path, {time}, row),
                                                      call.integer("blank_index"));
  });
  const auto dim_of = [&](const auto& size) {
    return Dim(tabulate({rows, DType::int32}, [&](const Point& row) {
      return Number::of_int(DType::int32, size(std::ssize(counts[row])));
    }));
  };
  if (call.has("targets_spatial_dim")) {
    require_same_sizes(call.dim("targets_spatial_dim"),
                       dim_of([&](std::int64_t size) { return label_loop ? size / 2 : size - 1; }));
  }
  for (const std::string_view given : {"targets_spatial_dim", "out_spatial_dim"}) {
    require(!call.has(given) || same_set(call.dim(given).dependencies(), rows), "'{}' must vary over {}",
            given, rows);
  }
  const Dim out = call.out_dim(dim_of(std::identity()), "out_spatial_dim");
  return {tabulate(Type{rows, DType::int32}.with({out}),
                   [&](const Point& at) { return Number::of_int(DType::int32, counts[at].at(at[out])); }),
          out};
}

}  // namespace

void define_durations(Meanings& ops) {
  ops["ctc_durations_from_path"] = [](const Call& call) { return durations(call, /*label_loop=*/true); };
  ops["ctc_no_label_loop_blank_durations_from_path"] = [](const Call& call) {
    return durations(call, /*label_loop=*/false);
  };
}

}  // namespace dimfuzz::reference
