#include <algorithm>

#include "generate/recipes/sliding.hpp"
#include "reference/values.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

std::int64_t draw_count(Choices& choices) { return choices.pick({1, 1, 2, 1, 1, 2, 3}); }

/// Windows shrink as spatial dims are added, as the sequences do.
std::int64_t draw_filter_size(Choices& choices, std::int64_t count) {
  return count == 1 ? choices.pick({3, 2, 1, 3, 2, 4, 5}) : choices.pick({2, 1, 2, count == 2 ? 3 : 1, 3});
}

/// Sets one int for all spatial dims or a list of them, or now and then leaves an optional one out.
void set_for_each_dim(CallDraft& call, std::string_view name, std::int64_t count,
                      const std::function<std::int64_t()>& draw_item, OneIn is_given = odds.evenly) {
  Choices& choices = call.draft.choices;
  const Parameter& parameter = call.schema()[name];
  if (parameter.fallback && !choices.happens(is_given)) return call.omit(name);
  if (!parameter.takes(Form::ints) || !choices.happens(odds.evenly)) return call.set(name, {draw_item()});
  Term::List items(count);
  for (Term& item : items) item = {draw_item()};
  call.set(name, {items});
}

void set_strides(CallDraft& call, std::int64_t count) {
  set_for_each_dim(call, "strides", count, [&] { return call.draft.choices.pick({2, 1, 2, 1, 3}); });
}

/// What `conv` and the pools take alike.
void set_window(CallDraft& call, std::int64_t count) {
  Choices& choices = call.draft.choices;
  set_strides(call, count);
  set_for_each_dim(call, "dilation_rate", count, [&] { return choices.pick({2, 2, 1, 3}); }, odds.often);
  const Parameter& padding = call.schema()["padding"];
  if (padding.takes(Form::natural) && choices.happens(odds.often)) {
    set_for_each_dim(call, "padding", count, [&] { return choices.pick({1, 1, 0, 1, 2}); }, odds.always);
  } else if (!padding.fallback || !choices.happens(odds.sometimes)) {
    call.set("padding", {choices.pick({"same", "valid", "same"})});
  } else {
    call.omit("padding");
  }
}

/// A static dim of this size that is not among `taken`.
Dim draw_static(Draft& draft, std::int64_t size, const Dims& taken = {}) {
  const Dim twin = draw_twin(draft, Dim(size));
  return twin.is_static() && !contains(taken, twin) ? twin : copy_of(draft, Dim(size));
}

/// The source, filter and bias agree on their channels and dtype. Returns the filter's spatial dims.
Dims set_operands(CallDraft& call, std::int64_t groups) {
  Draft& draft = call.draft;
  Choices& choices = draft.choices;
  const std::int64_t count = draw_count(choices);
  const auto channel_count = [&] {
    return draft.uses(Trait::empty, odds.very_rarely) ? 0 : groups * choices.between(1, 2);
  };
  const Dim in = draw_static(draft, channel_count());
  const Dims spatial = draw_sequences(call, "source", count, in);
  const Dim out = choices.happens(odds.occasionally)
                      ? in
                      : draw_static(draft, channel_count(), call.main_operand().dims());
  const Dims dims{out, groups == 1 && in != out ? in : draw_static(draft, in.largest() / groups, {out})};
  Dims taps;
  while (std::ssize(taps) < count)
    taps.push_back(draw_static(draft, draw_filter_size(choices, count), dims | taps));

  const DType dtype = call.main_operand().value.dtype();
  call.set("in_dim", name_of(in));
  call.set("out_dim", name_of(out));
  call.set("in_spatial_dims", names_of(spatial));
  call.set("filter", draw_tensor_over(draft, dims | taps, dtype).name);
  call.set("filter_size", names_of(taps));
  call.omit("bias");
  if (choices.happens(odds.evenly)) call.set("bias", draw_tensor_over(draft, {out}, dtype).name);
  return taps;
}

void conv(CallDraft& call) {
  const std::int64_t groups = call.draft.choices.pick({1, 1, 2, 1, 1, 2, 1, 3});
  call.omit("groups");
  if (groups > 1 || call.draft.choices.happens(odds.sometimes)) call.set("groups", {groups});
  set_window(call, std::ssize(set_operands(call, groups)));
}

/// Each `output_padding` is below its stride.
void transposed_conv(CallDraft& call) {
  Choices& choices = call.draft.choices;
  const Dims taps = set_operands(call, 1);
  call.set("padding", {choices.pick({"valid", "valid", "valid", "same"})});
  set_strides(call, std::ssize(taps));
  set_for_each_dim(
      call, "remove_padding", std::ssize(taps), [&] { return choices.pick({1, 0}); }, odds.sometimes);
  call.omit("output_padding");
  if (!choices.happens(odds.often)) return;

  const Term::List strides = call["strides"].items();
  std::vector<std::int64_t> amounts;
  amounts.reserve(taps.size());
  for (std::size_t i = 0; i < taps.size(); ++i) {
    amounts.push_back(
        choices.below(strides.empty() ? taps[i].largest() : strides[i % strides.size()].as<std::int64_t>()));
  }
  Term::List items;
  items.reserve(amounts.size());
  for (const std::int64_t amount : amounts)
    items.push_back(choices.happens(odds.occasionally) ? Term{} : Term{amount});
  call.set("output_padding", choices.happens(odds.evenly) ? Term{items} : Term{std::ranges::min(amounts)});
}

void set_pool_window(CallDraft& call, std::int64_t count) {
  set_for_each_dim(call, "pool_size", count, [&] { return draw_filter_size(call.draft.choices, count); });
  set_window(call, count);
}

void pool1d(CallDraft& call) {
  call.set("in_spatial_dim", name_of(draw_sequences(call, "source", 1).front()));
  set_pool_window(call, 1);
}

void pool_over(CallDraft& call, std::int64_t count) {
  call.set("in_spatial_dims", names_of(draw_sequences(call, "source", count)));
  set_pool_window(call, count);
}

/// Over any number of dims, where one may stand for a list of one.
void pool(CallDraft& call) {
  Draft& draft = call.draft;
  const std::int64_t count = draw_count(draft.choices);
  pool_over(call, count);
  if (call.schema().find("nd") != nullptr) {
    call["mode"];
    call.set("nd", {count});
    if (!draft.choices.happens(odds.often)) call.omit("nd");
  }
  if (count > 1 || !draft.choices.happens(odds.evenly)) return;
  call.set("in_spatial_dims", call["in_spatial_dims"].items().front());
  if (draft.uses(Habit::out_dim))
    call.set("out_spatial_dims", name_of(draw_twin(draft, call.result_dims().front())));
}

/// The filter size is above 0, and varies over no more dims than the length.
void out_length(CallDraft& call) {
  Draft& draft = call.draft;
  Choices& choices = draft.choices;
  const auto draw_lengths = [&](const Dims& dims, std::int64_t least, std::int64_t most) {
    return draw_ints(draft, {dims, [&](const Point&, Choices& bulk) { return bulk.between(least, most); }});
  };
  const Form form = choices.pick(
      {Form::batched_tensor, Form::dim, Form::natural, Form::batched_tensor, Form::dim, Form::scalar_tensor});
  if (form == Form::dim) {
    call.set("in_length", name_of(draw_dim(draft)));
  } else if (form == Form::natural) {
    call.set("in_length", {choices.below(10)});
  } else {
    const Dims rows = draw_superset(draft, {}, form == Form::scalar_tensor ? 0 : choices.pick({1, 1, 2}));
    call.set("in_length", draw_lengths(rows, 0, 9).name);
  }

  const std::int64_t size = draw_filter_size(choices, 1);
  call.set("filter_size", choices.happens(odds.sometimes) ? name_of(draw_static(draft, size)) : Term{size});
  if (!choices.happens(odds.sometimes)) return;
  const Operand sizes =
      draw_lengths(draw_subset(draft, call.values().amount(call["in_length"]).dependencies()), 1, 4);
  call.set("filter_size", form == Form::dim && choices.happens(odds.evenly)
                              ? name_of(copy_of(draft, Dim(sizes.value)))
                              : sizes.name);
  call.set("stride", call.draw(Form::positive, "stride"));
}

}  // namespace

void conv_recipes(Recipes& recipes) {
  recipes["conv"] = conv;
  recipes["transposed_conv"] = transposed_conv;
  recipes["pool"] = recipes["max_pool"] = pool;
  recipes["pool1d"] = recipes["max_pool1d"] = pool1d;
  recipes["pool2d"] = [](CallDraft& call) { pool_over(call, 2); };
  recipes["pool3d"] = [](CallDraft& call) { pool_over(call, 3); };
  recipes["calc_conv_out_length"] = recipes["calc_transposed_conv_out_length"] = out_length;
}

}  // namespace dimfuzz
