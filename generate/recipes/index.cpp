#include <algorithm>

#include "generate/call.hpp"
#include "generate/recipes/shape_inputs.hpp"
#include "reference/values.hpp"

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
  const Dims dims = draft.choices.happens(odds.sometimes)
                        ? Dims{}
                        : draw_superset(draft, draw_subset(draft, rows), draft.choices.below(3));
  const auto index = [&](const Point& at, Choices& choices) {
    const std::int64_t length = least(rows, dims, at, [&](const Point& row) { return axis.size(row); });
    return clips ? choices.between(-2, length + 2) : choices.below(std::max<std::int64_t>(length, 1));
  };
  call.set("axis", name_of(axis));
  if (dims.empty() && draft.choices.happens(odds.evenly)) {
    return call.set("indices", {std::max<std::int64_t>(index({}, draft.choices), 0)});
  }
  const bool is_sparse = draft.uses(Trait::sparse_dim);
  const auto classes = is_sparse ? std::optional(axis) : std::nullopt;
  call.set("indices", draw_ints(draft, {dims, index, classes, /*are_indices=*/true}).name);
  if (is_sparse && draft.choices.happens(odds.evenly)) call.omit("axis");
}

/// An int, scalar tensor, batched tensor or dim that is at most `room` in every row.
Term draw_within(CallDraft& call, const std::function<std::int64_t(const Point&)>& room) {
  Draft& draft = call.draft;
  const Form form = draft.choices.pick({Form::natural, Form::scalar_tensor, Form::batched_tensor, Form::dim});
  const bool varies = form == Form::batched_tensor || (form == Form::dim && draft.has(Trait::ragged));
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
  if (!draft.choices.happens(odds.often)) call.omit("step");
  if (!draft.choices.happens(odds.often)) return;

  call.omit("start");
  call.omit("end");
  call.omit("step");
  call.set("size", draw_within(call, [&](const Point& row) { return axis.size(row); }));
  if (draft.choices.happens(odds.evenly)) return;
  const Dim size = call.values().amount(call["size"]);
  call.set("start", draw_within(call, [&](const Point& row) { return axis.size(row) - size.size(row); }));
}

/// A dim to index that is not among `taken`. It may be ragged over `rows`, and mostly has no empty sequence.
Dim draw_classes(Draft& draft, const Dims& rows, const Dims& taken) {
  const auto size = [](const Point&, Choices& choices) { return choices.between(1, 4); };
  if (!rows.empty() && draft.uses(Trait::ragged, odds.often)) {
    return copy_of(draft, Dim(draw_ints(draft, {draw_subset(draft, rows), size}).value));
  }
  const Dims known = draft.dims() - taken;
  if (!known.empty() && draft.choices.happens(odds.evenly)) return draft.choices.pick(known);
  return copy_of(draft, Dim(size({}, draft.choices)));
}

/// The row-major number of a cell inside the sequences of `dims`.
std::int64_t draw_cell(const Dims& dims, const Point& row, Choices& choices) {
  Point cell = row;
  for (const Dim& dim : nesting_order(dims))
    cell.set(dim, choices.below(std::max<std::int64_t>(dim.size(cell), 1)));
  std::int64_t index = 0;
  for (const Dim& dim : dims) index = index * dim.largest() + cell[dim];
  return index;
}

/// The indices name cells of `out_dim`, which may be given as their `sparse_dim`.
void scatter(CallDraft& call) {
  Draft& draft = call.draft;
  const std::string_view op = call.schema().name;
  const std::string mode(op == "scatter" ? call["mode"].as<std::string>() : op);
  const bool is_argmax = mode.ends_with("argmax");
  if (mode.contains("mean") || mode.contains("exp")) call.require_dtypes(DTypes::floating);
  if (mode == "argmax") {
    draft.choices.happens(odds.evenly) ? call.omit("fill_value")
                                       : call.set("fill_value", draw_number(draft, DType::int32));
  }
  const auto draw_form = [&](Form one, Form several) {
    return !is_argmax && draft.choices.happens(odds.often) ? several : one;
  };
  call.set("indices_dim", call.draw(draw_form(Form::axis, Form::axes), "indices_dim"));
  const Dims from = call.values().dims("indices_dim");

  Dims rows = draft.choices.happens(odds.evenly) ? call.rows() : draw_subset(draft, call.rows());
  if (!draft.uses(Trait::partial, odds.sometimes)) {
    for (const Dim& dim : from) rows = rows | (dim.dependencies() & call.rows());
  }
  Dims to{draw_classes(draft, rows, call.rows())};
  const bool is_list = draw_form(Form::dim, Form::dims) == Form::dims;
  if (is_list && !draft.choices.happens(odds.sometimes))
    to.push_back(draw_classes(draft, rows, call.rows() | to));
  call.set("out_dim", is_list ? names_of(to) : name_of(to.front()));

  const auto index = [&](const Point& at, Choices& choices) { return draw_cell(to, at.only(rows), choices); };
  const bool is_sparse = to.size() == 1 && draft.uses(Trait::sparse_dim);
  const auto classes = is_sparse ? std::optional(to.front()) : std::nullopt;
  call.set(
      "indices",
      draw_ints(draft, {draft.choices.shuffled(rows | from), index, classes, /*are_indices=*/true}).name);
  if (is_sparse && draft.choices.happens(odds.evenly)) call.omit("out_dim");
}

/// Labels, mostly ints, and the dim that they index.
std::pair<Operand, Dim> draw_labels(Draft& draft, bool is_sparse) {
  std::vector<Operand> known = draft.tensors();
  std::erase_if(known, [](const Operand& operand) { return !operand.value.type().sparse_dim; });
  if (!known.empty() && draft.uses(Habit::chains))
    return {known.back(), *known.back().value.type().sparse_dim};

  const Dims dims = draw_superset(draft, {}, draft.choices.below(3));
  const bool is_bool = draft.choices.happens(odds.seldom);
  const Dim classes = is_bool ? copy_of(draft, Dim(2)) : draw_classes(draft, dims, dims);
  const Type type{dims, is_bool ? DType::boolean : draw_dtype(draft, DTypes::integer),
                  is_sparse ? std::optional(classes) : std::nullopt};
  Choices bulk = draft.choices.branch();
  const auto label = [&](const Point& at) {
    return Number::of_int(type.dtype, draw_cell({classes}, at, bulk));
  };
  return {draw_literal(draft, tabulate(type, label)), classes};
}

void one_hot(CallDraft& call) { call.set("source", draw_labels(call.draft, /*is_sparse=*/true).first.name); }

/// Both values have one dtype, and some of the result's dims.
void sparse_to_dense(CallDraft& call) {
  Draft& draft = call.draft;
  Dims dims;
  if (draft.choices.happens(odds.occasionally)) {
    dims = {draw_classes(draft, {}, {})};
    call.set("labels", {draw_cell(dims, {}, draft.choices)});
    call.set("axis", name_of(dims.front()));
  } else {
    const auto [labels, classes] = draw_labels(draft, draft.choices.happens(odds.evenly));
    dims = labels.dims() | Dims{classes};
    call.set("labels", labels.name);
    call.set("axis", name_of(classes));
    if (labels.value.type().sparse_dim && draft.choices.happens(odds.evenly)) call.omit("axis");
  }
  const DType dtype = draw_dtype(draft, DTypes::any);
  for (const char* value : {"label_value", "other_value"}) {
    call.set(value, draft.choices.happens(odds.often)
                        ? draw_tensor_over(draft, draw_subset(draft, dims), dtype).name
                        : draw_number(draft, dtype));
  }
}

void smooth_one_hot(CallDraft& call) {
  Draft& draft = call.draft;
  const Operand labels = draw_labels(draft, /*is_sparse=*/true).first;
  call.set("source", labels.name);
  call.set("label_prob", draft.choices.happens(odds.evenly)
                             ? draw_tensor_over(draft, draw_subset(draft, labels.dims()),
                                                draw_dtype(draft, DTypes::floating))
                                   .name
                             : call.draw(Form::fraction, "label_prob"));
}

/// The labels lie inside the new dim, so that later calls can use them.
void set_sparse_dim(CallDraft& call) {
  const auto [labels, classes] = draw_labels(call.draft, call.draft.choices.happens(odds.often));
  call.set("source", labels.name);
  call.set("sparse_dim",
           name_of(call.draft.choices.happens(odds.evenly) ? classes : draw_twin(call.draft, classes)));
}

void scatter_count(CallDraft& call) {
  Draft& draft = call.draft;
  const Dims dims = draw_superset(draft, {}, draft.choices.between(1, 3));
  require(!dims.empty(), "there is no dim to count along");
  const Dims from = Dims{draft.choices.pick(free_dims(dims))} |
                    (draft.choices.happens(odds.often) ? draw_subset(draft, dims) : Dims{});
  const Dims rows = dims - from;
  Dims to{draw_classes(draft, rows, dims)};
  if (draft.choices.happens(odds.sometimes)) to.push_back(draw_classes(draft, rows, dims | to));
  const auto index = [&](const Point& at, Choices& choices) { return draw_cell(to, at.only(rows), choices); };
  const bool is_sparse = to.size() == 1 && draft.uses(Trait::sparse_dim);
  call.set("indices", draw_ints(draft, {dims, index, is_sparse ? std::optional(to.front()) : std::nullopt,
                                        /*are_indices=*/true})
                          .name);
  const auto spelt = [&](const Dims& list) {
    return list.size() == 1 && draft.choices.happens(odds.evenly) ? name_of(list.front()) : names_of(list);
  };
  call.set("indices_dim", spelt(from));
  call.set("out_dim", spelt(to));
  if (is_sparse && draft.choices.happens(odds.evenly)) call.omit("out_dim");
}

/// The frame has the target's other dims.
void slice_update(CallDraft& call) {
  Draft& draft = call.draft;
  const Dim axis = call.take_axis();
  require(axis.largest() > 0, "there is no frame to replace");
  call.set("target", call.main_operand().name);
  call.set("axis", name_of(axis));
  call.set("value", draw_frame(draft, call.main_operand().value, call.rows()));
  call.set(
      "start",
      draw_ints(draft, {{}, [&](const Point&, Choices& choices) { return choices.below(axis.largest()); }})
          .name);
}

}  // namespace

void index_recipes(Recipes& recipes) {
  recipes["gather"] = gather;
  recipes["slice"] = slice;
  for (const char* op :
       {"scatter", "scatter_mean", "scatter_logsumexp", "scatter_logmeanexp", "scatter_argmax"}) {
    recipes[op] = scatter;
  }
  recipes["one_hot"] = one_hot;
  recipes["sparse_to_dense"] = sparse_to_dense;
  recipes["smooth_one_hot"] = smooth_one_hot;
  recipes["set_sparse_dim"] = set_sparse_dim;
  recipes["scatter_count"] = scatter_count;
  recipes["slice_update"] = slice_update;
}

}  // namespace dimfuzz
