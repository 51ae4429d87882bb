#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "reference/call.hpp"
#include "reference/ops/ranking.hpp"
#include "reference/row_table.hpp"
#include "reference/running_sum.hpp"

namespace dimfuzz::reference {
namespace {

Results with_dim(const std::vector<Tensor>& tensors, const Dim& dim) {
  Results results(tensors.begin(), tensors.end());
  results.emplace_back(dim);
  return results;
}

Results sort(const Call& call) {
  const Dim& axis = call.dim("axis");
  const Ranking ranking(call.tensor("source"), {axis}, call.flag("descending"));
  const Dim places = axis.is_static() ? Dim(axis.largest()) : Dim(axis.sizes());
  return with_dim(first_entries(ranking, places, call.flag("stable") ? Freedom::none : Freedom::ties),
                  places);
}

void require_k(const Dim& k, const Ranking& ranking) {
  require(contains_all(ranking.others().dims, k.dependencies()), "'k' may only vary over {}",
          ranking.others().dims);
  require(k.largest() <= volume(ranking.axes()), "'k' is above the size of {}", ranking.axes());
}

Results top_k(const Call& call) {
  const Ranking ranking(call.tensor("source"), call.dims("axis"), /*descending=*/true);
  require(!ranking.axes().empty(), "'axis' is empty");
  require(call.has("k") || call.has("k_dim"), "top_k needs 'k' or 'k_dim'");
  const Dim k = call.amount(call[call.has("k") ? "k" : "k_dim"]);
  const Dim places = call.optional_dim("k_dim").value_or(k);
  require_k(k, ranking);
  require_same_sizes(places, k);
  require_k(places, ranking);
  return with_dim(first_entries(ranking, places, call.flag("sorted") ? Freedom::ties : Freedom::order),
                  places);
}

Results top_k_mask(const Call& call) {
  const Tensor& x = call.tensor("values");
  const Ranking ranking(x, {call.dim("axis")}, /*descending=*/true);
  const Dim k = call.amount(call["k"]);
  require_k(k, ranking);
  return {first_mask(x.type().holding(DType::boolean), ranking,
                     [k](const Point& at, const Row&) { return Count{k.size(at), k.size(at)}; })};
}

/// How many of the largest entries sum to at most `p`.
std::optional<Count> count_within(const Row& row, const Number& p) {
  Count count{0, 0};
  RunningSum so_far(p.dtype(), 1);
  bool is_exact = !is_half(p.dtype());
  for (const Entry& entry : row.entries) {
    if (!entry.value.is_finite() || entry.value.real() < 0) return std::nullopt;
    so_far += entry.value;
    is_exact &= std::fmod(entry.value.real(), 0x1p-16) == 0;
    const Number total = so_far.total();
    if (!total.specified()) continue;  // it overflows
    const double error = is_exact ? 0 : total.error();
    if (total.real() + error <= p.real()) ++count.least;
    if (total.real() - error <= p.real()) ++count.most;
  }
  return count;
}

Results top_p_mask(const Call& call) {
  const Tensor& x = call.tensor("probs");
  const Ranking ranking(x, {call.dim("axis")}, /*descending=*/true);
  const Tensor p = call.operand(call["p"], x.dtype());
  require(p.dtype() == x.dtype() && contains_all(ranking.others().dims, p.dims()),
          "'p' must be {} and may only vary over {}", name_of(x.dtype()), ranking.others().dims);
  const auto is_fraction = [](const Number& n) { return n.specified() && n.real() >= 0 && n.real() <= 1; };
  require(std::ranges::all_of(elements_along(p, p.dims(), {}), is_fraction), "'p' must lie from 0 to 1");
  const std::int64_t more = call.flag("one_more") ? 1 : 0;
  const std::int64_t at_least = call.integer("min_tokens_to_keep");
  require(at_least >= 0, "'min_tokens_to_keep' cannot be negative");

  Type type = x.type().holding(DType::boolean);
  if (call.is_tensor(call["p"])) type.feature_dim.reset();
  return {first_mask(type, ranking, [=](const Point& at, const Row& row) {
    return count_within(row, p[at]).transform([&](Count count) {
      return Count{std::max(count.least + more, at_least), std::max(count.most + more, at_least)};
    });
  })};
}

Results search_sorted(const Call& call) {
  const Tensor& sorted = call.tensor("sorted_seq");
  const Tensor& values = call.tensor("values");
  const Dim& axis = call.dim("axis");
  const Dims rows = sorted.type().without({axis}).dims;
  require(sorted.dtype() == values.dtype(), "operands are {} and {}", name_of(sorted.dtype()),
          name_of(values.dtype()));
  require(contains_all(values.dims(), rows), "'values' must have the dims {}", rows);
  const DType dtype = call.dtype("out_dtype");
  require(is_int(dtype), "'out_dtype' must be an int");
  const bool counts_equal = call.text("side") == "right";

  const auto is_ordinary = [](const Number& n) { return n.specified() && !std::isnan(n.real()); };
  const auto is_less = [](const Number& a, const Number& b) { return less(a, b).truth(); };
  const RowTable<std::optional<std::vector<Number>>> sorted_rows(rows, [&](const Point& at) {
    std::vector<Number> row = elements_along(sorted, {axis}, at);
    const bool is_sorted = std::ranges::all_of(row, is_ordinary) && std::ranges::is_sorted(row, is_less);
    return is_sorted ? std::optional(std::move(row)) : std::nullopt;
  });
  return {tabulate({values.dims(), dtype, axis}, [&](const Point& at) {
    const Number value = values[at];
    const auto& row = sorted_rows[at];
    if (!row || !is_ordinary(value)) return Number::unspecified(dtype);
    const auto place = counts_equal ? std::ranges::upper_bound(*row, value, is_less)
                                    : std::ranges::lower_bound(*row, value, is_less);
    return Number::of_int(dtype, place - row->begin());
  })};
}

}  // namespace

void define_order(Meanings& ops) {
  ops["sort"] = sort;
  ops["top_k"] = top_k;
  ops["top_k_mask"] = top_k_mask;
  ops["top_p_mask"] = top_p_mask;
  ops["search_sorted"] = search_sorted;
}

}  // namespace dimfuzz::reference
