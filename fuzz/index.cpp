#include <algorithm>

#include "fuzz/call.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

/// The least of `room` over all rows that agree with `at`, which has the dims `fixed`.
std::int64_t least(const Dims& rows, const Dims& fixed, const Point& at,
                   const std::function<std::int64_t(const Point&)>& room) {
  std::optional<std::int64_t> lowest;
  for_each_point(rows - fixed, at,
                 [&](const Point& row) { lowest = std::min(lowest.value_or(room(row)), room(row)); });
  return lowest.value_or(0);
}

/// Indices lie inside their sequence, unless they are clipped.
void gather(CallDraft& call) {
  Draft& draft = call.draft;
  const Dim axis = call.take_axis();
  const Dims rows = call.rows();
  const bool clips = call["clip_to_valid"].as<bool>();
  const Dims dims = draft.choices.one_in(4)
                        ? Dims{}
                        : draw_superset(draft, draw_subset(draft, rows), draft.choices.below(3));
  const auto index = [&](const Point& at, Choices& choices) {
    const std::int64_t length = least(rows, dims, at, [&](const Point& row) { return axis.size(row); });
    return clips ? choices.between(-2, length + 2) : choices.below(std::max<std::int64_t>(length, 1));
  };
  call.set("axis", name_of(axis));
  if (dims.empty() && draft.choices.one_in(2)) {
    return call.set("indices", {std::max<std::int64_t>(index({}, draft.choices), 0)});
  }
  const bool is_sparse = draft.uses(Feature::sparse_dim);
  const auto classes = is_sparse ? std::optional(axis) : std::nullopt;
  call.set("indices", draw_ints(draft, {dims, index, classes, /*are_indices=*/true}).name);
  if (is_sparse && draft.choices.one_in(2)) call.omit("axis");
}

/// An int, scalar tensor, batched tensor or dim that is at most `room` in every row.
Term draw_within(CallDraft& call, const std::function<std::int64_t(const Point&)>& room) {
  Draft& draft = call.draft;
  const Form form = draft.choices.pick({Form::natural, Form::scalar_tensor, Form::batched_tensor, Form::dim});
  const bool varies = form == Form::batched_tensor || (form == Form::dim && draft.has(Feature::ragged));
  const Dims dims = varies ? draw_subset(draft, call.rows()) : Dims{};
  const auto amount = [&](const Point& at, Choices& choices) {
    const std::int64_t most = std::max<std::int64_t>(least(call.rows(), dims, at, room), 0);
    return most - choices.below(most + 1) * choices.below(2);
  };
  if (form == Form::natural) return {amount({}, draft.choices)};
  if (form == Form::dim && dims.empty()) return name_of(copy_of(draft, Dim(amount({}, draft.choices))));
  const Operand sizes = draw_ints(draft, {dims, amount});
  return form == Form::dim ? name_of(copy_of(draft, Dim(sizes.value))) : sizes.name;
}

/// With a `size`, the slice lies inside its sequence and has neither `end` nor `step`.
void slice(CallDraft& call) {
  Draft& draft = call.draft;
  const Dim axis = call.take_axis();
  call.set("axis", name_of(axis));
  call.omit("size");
  if (!draft.choices.one_in(3)) call.omit("step");
  if (!draft.choices.one_in(3)) return;

  call.omit("start");
  call.omit("end");
  call.omit("step");
  call.set("size", draw_within(call, [&](const Point& row) { return axis.size(row); }));
  if (draft.choices.one_in(2)) return;
  const Dim size = call.values().amount(call["size"]);
  call.set("start", draw_within(call, [&](const Point& row) { return axis.size(row) - size.size(row); }));
}

}  // namespace

void index_recipes(Recipes& recipes) {
  recipes["gather"] = gather;
  recipes["slice"] = slice;
}

}  // namespace dimfuzz
