// The state ops that branch, or loop until a condition fails, and the arrays that loops fill.
#include <fmt/ranges.h>

#include <algorithm>

#include "reference/invoke.hpp"
#include "reference/ops/dims.hpp"
#include "reference/ops/operands.hpp"
#include "reference/ops/parts.hpp"

namespace dimfuzz::reference {
namespace {

Dim one_amount(const Call& call, std::string_view parameter) {
  Dim amount = call.amount(call[parameter]);
  require(!amount.is_ragged(), "'{}' must be one number", parameter);
  return amount;
}

/// The state after `count` steps. The operands must suit the body even if it never runs.
Tensor state_after(const Call& call, std::int64_t count) {
  const Tensor& x = call.tensor("x");
  const std::string& body = call.text("body");
  Tensor state = call.tensor("initial");
  const Type type{state.dims(), state.dtype(), state.type().sparse_dim};
  require(contains_all(type.dims, x.dims()), "'initial' needs the dims {}", x.dims());
  require(x.dtype() == type.dtype && contains(schema_of(body)["a"].dtypes, type.dtype),
          "'x' and 'initial' need one dtype that {} takes", body);
  require(!x.type().sparse_dim || x.type().sparse_dim == type.sparse_dim,
          "'x' has another sparse_dim than the state");
  volume(type.dims | Dims{Dim(count)});  // bounds the work
  for (std::int64_t step = 0; step < count; ++step) state = tensor_of(body, {{"a", state}, {"b", x}});
  return tabulate(type, [&](const Point& at) { return state[at]; });
}

Results while_loop(const Call& call) { return {state_after(call, one_amount(call, "steps").largest())}; }

Results cond(const Call& call) {
  const Tensor pred =
      call.is_tensor(call["pred"]) ? call.mask("pred") : scalar(Number::of_bool(call.flag("pred")));
  require(pred.dims().empty(), "'pred' varies over {}", pred.dims());
  return {state_after(call, pred[Point()].truth() ? 1 : 0)};
}

Results while_append(const Call& call) {
  const Tensor& history = call.tensor("initial");
  const Tensor& frame = call.tensor("x");
  const Dim& axis = call.dim("axis");
  // A loop of no steps never looks at the axis, so no library need refuse this.
  require(contains(history.dims(), axis), "'initial' lacks dim {}", axis);
  const Dims rows = history.dims() - Dims{axis};
  require(same_set(frame.dims(), rows), "'x' is over {}, not {}", frame.dims(), rows);
  require(frame.type().sparse_dim == history.type().sparse_dim, "the operands differ in sparse_dim");
  for (const Dim& row : rows) require(!contains(row.dependencies(), axis), "dim {} depends on {}", row, axis);
  const Dim out = sum_of({axis, Dim(one_amount(call, "steps").largest())});
  return {tabulate(mixture({history, frame}, rows).with({out}),
                   [&](const Point& at) {
                     return at[out] < history.size(axis, at) ? history[at.with(axis, at[out])] : frame[at];
                   }),
          out};
}

Results scan_while(const Call& call) {
  const Tensor& x = call.tensor("x");
  const Dim steps = call.amount(call["steps"]);
  const std::int64_t least = call.flag("cond_before_body") ? 0 : 1;
  const std::int64_t most =
      call.has("max_seq_len") ? one_amount(call, "max_seq_len").largest() : max_elements;
  const Dim time =
      derive({steps}, [&](const Point& row) { return std::min(std::max(steps.size(row), least), most); });
  const Tensor xs = tabulate(x.type().with({time}), [&](const Point& at) { return x[at]; });
  Results results = reference::invoke(
      "scan",
      {{"spatial_dim", time}, {"initial", call.tensor("initial")}, {"xs", xs}, {"body", call["body"]}});
  results.emplace_back(time);
  return results;
}

Results tensor_array_item(const Call& call) {
  const Tensor& x = call.tensor("source");
  const Dim& axis = call.dim("axis");
  const Type type = x.type().without({axis});
  const std::int64_t index = one_amount(call, "index").largest();
  require(index < axis.largest(), "the array has only {} items", axis.largest());
  return {tabulate(type, [&](const Point& at) { return x[at.with(axis, index)]; })};
}

Results tensor_array_stack(const Call& call) {
  const Dim& axis = call.dim("axis");
  std::vector<Tensor> items;
  for (const Term& name : call["sources"].items()) items.push_back(call.tensor(name));
  require(!items.empty() && std::ssize(items) == axis.largest(),
          "dim {} needs an item for each index, and at least one", axis);
  const Type& first = items.front().type();
  for (const Tensor& item : items) {
    require(same_set(item.dims(), first.dims) && item.type().sparse_dim == first.sparse_dim,
            "the items differ in their dims or sparse_dim");
  }
  return {tabulate(mixture(items, first.dims).with({axis}),
                   [&](const Point& at) { return items[at[axis]][at]; })};
}

}  // namespace

void define_control_flow(Meanings& ops) {
  ops["cond"] = cond;
  ops["while_loop"] = while_loop;
  ops["while_append"] = while_append;
  ops["scan_while"] = scan_while;
  ops["tensor_array_item"] = tensor_array_item;
  ops["tensor_array_stack"] = tensor_array_stack;
}

}  // namespace dimfuzz::reference
