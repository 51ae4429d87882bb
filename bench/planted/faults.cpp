// The faults, in the order of the op families.
#include <ATen/TensorOperators.h>

#include <algorithm>
#include <numbers>

#include "bench/planted/fault.hpp"
#include "bench/planted/site.hpp"
#include "dimtag/mask.hpp"

namespace dimfuzz::planted {
namespace {

using namespace dimtag;
using enum FailureKind;
using Raw = const at::Tensor&;
using Spoil = std::function<void(Site&)>;

constexpr double slightly_more = 1.0001;

Spoil ignore(std::string_view parameter) {
  return [=](Site& site) { site.step.erase(parameter); };
}

Spoil turn_off(std::string_view flag) {
  return [=](Site& site) { site.step.set(flag, {false}); };
}

Spoil gradient_times(std::string_view parameter, double factor) {
  return [=](Site& site) { site.scale_gradient(parameter, factor); };
}

Spoil pass_through(at::ScalarType narrow) {
  return [=](Site& site) { site.change_result([&](Raw y) { return y.to(narrow); }); };
}

/// The result is this function of the operand `a`.
Spoil compute(const RawChange& function) {
  return [=](Site& site) {
    site.change_result([&](Raw) { return function(site.tensor("a").raw_as(site.result().dims())); });
  };
}

void be_slightly_off(Site& site) {
  site.change_result([](Raw y) { return y * slightly_more; });
}

/// For half floats over one axis.
void add_up_stepwise(Site& site) {
  const Tensor source = copy_masked(site.tensor("source"), std::int64_t{0});
  const Dims axes = site.call().dims("axis");
  if (axes.size() != 1 || !c10::isReducedFloatingType(source.dtype())) return;
  Dims order = site.result().dims();
  order.push_back(axes.front());
  site.change_result([&](Raw y) {
    at::Tensor total = y.new_zeros(y.sizes());
    for (const at::Tensor& term : source.raw_as(order).unbind(-1)) total = total + term;
    return total;
  });
}

/// For an op with one spatial dim.
void slide_into_padding(Site& site) {
  Site padded(site.call());
  padded.step.erase("out_spatial_dims");
  padded.forget_lengths("in_spatial_dims", {"source"});
  Dims order = site.result().dims();
  std::ranges::replace(order, std::get<Dim>(site.results().values.at(1)),
                       std::get<Dim>(padded.results().values.at(1)));
  site.change_result([&](Raw) { return padded.result().raw_as(order); });
}

void add_pointwise_faults(std::vector<Fault>& faults) {
  faults.append_range(std::initializer_list<Fault>{
      {"dim_ceildiv", wrong_size, "rounds a ragged dim down",
       [](Site& s) { s.step.op = s.dim("a").is_ragged() ? "dim_floordiv" : s.step.op; }},
      {"dim_sub", wrong_size, "subtracts the largest size of a ragged dim",
       [](Site& s) { s.pass("b", Dim(s.dim("b").max_size())); }},
      {"sub", wrong_value, "does not transpose an operand of the same shape",
       [](Site& s) { s.misread("b", s.tensor("a").dims()); }},
      {"mod", wrong_value, "takes the sign of the dividend",
       [](Site& s) { compute([&](Raw a) { return a.fmod(s.tensor("b").raw_as(s.result().dims())); })(s); }},
      {"true_divide", wrong_value, "computes float64 in float32", pass_through(at::kFloat)},
      {"mul", wrong_value, "computes int64 in int32",
       [](Site& s) { pass_through(s.result().dtype() == at::kLong ? at::kInt : s.result().dtype())(s); }},
      {"mul", wrong_gradient, "drops the gradient of a broadcast operand",
       [](Site& s) {
         s.scale_gradient("b", s.tensor("b").dims().size() < s.tensor("a").dims().size() ? 0 : 1);
       }},
      {"where", wrong_value, "multiplies by the mask, which turns inf into NaN",
       [](Site& s) {
         s.change_result([&](Raw y) { return y + s.tensor("false_").raw_as(s.result().dims()) * 0; });
       }},
      {"gelu", wrong_value, "uses the tanh approximation", compute([](Raw a) {
         return a * 0.5 * (((a + a.pow(3) * 0.044715) * std::sqrt(2 / std::numbers::pi)).tanh() + 1);
       })},
      {"log1p", wrong_value, "adds 1 first", compute([](Raw a) { return (a + 1).log(); })},
      {"round", wrong_value, "rounds halves up",
       compute([](Raw a) { return (a.to(at::kDouble) + 0.5).floor(); })},
      {"sigmoid", wrong_gradient, "has a gradient that is off by 1e-4", gradient_times("a", slightly_more)},
      {"zeros_like", wrong_value, "multiplies by 0",
       [](Site& s) {
         s.change_result([&](Raw) { return s.tensor("other").raw_as(s.result().dims()).detach() * 0; });
       }},
      {"full", wrong_value, "rounds the value to float32", pass_through(at::kFloat)},
  });
}

void add_reducing_faults(std::vector<Fault>& faults) {
  faults.append_range(std::initializer_list<Fault>{
      {"reduce_sum", wrong_value, "skips the mask over several axes",
       [](Site& s) {
         if (s.call().dims("axis").size() > 1) turn_off("use_mask")(s);
       }},
      {"reduce_sum", wrong_value, "adds half floats up in half precision", add_up_stepwise},
      {"reduce_mean", wrong_value, "is off by 1e-4", be_slightly_off},
      {"reduce_max", wrong_value, "masks with 0",
       [](Site& s) {
         s.pass("source", copy_masked(s.tensor("source"), std::int64_t{0}));
         turn_off("use_mask")(s);
       }},
      {"softmax", wrong_value, "skips the mask unless the axis is stored last",
       [](Site& s) {
         if (s.dim("axis") != s.tensor("a").dims().back()) turn_off("use_mask")(s);
       }},
      {"matmul", wrong_value, "masks one operand only",
       [](Site& s) {
         s.pass("a", copy_masked(s.tensor("a"), std::int64_t{0}));
         turn_off("use_mask")(s);
       }},
      {"cumsum", wrong_value, "reads a strided view as if it were contiguous",
       [](Site& s) {
         s.change("source", [](Raw x) { return x.as_strided(x.sizes(), x.contiguous().strides()); });
       }},
      {"moments", wrong_value, "ignores the correction", ignore("correction")},
      {"normalize", wrong_value, "leaves out the default epsilon",
       [](Site& s) {
         if (s.step.find("epsilon") == nullptr) s.step.set("epsilon", {1e-30});
       }},
      {"search_sorted", wrong_value, "ignores the side", ignore("side")},
      {"top_k", wrong_value, "ranks the padding too", [](Site& s) { s.forget_lengths("axis", {"source"}); }},
      {"top_p_mask", wrong_value, "ignores the least count", ignore("min_tokens_to_keep")},
  });
}

void add_moving_faults(std::vector<Fault>& faults) {
  faults.append_range(std::initializer_list<Fault>{
      {"pad", wrong_value, "repeats the edge in place of reflecting",
       [](Site& s) {
         if (s.step["mode"] == Term{"reflect"}) s.step.set("mode", {"replicate"});
       }},
      {"concat", wrong_size, "keeps the padding between its sources", turn_off("handle_dynamic_dims")},
      {"merge_dims", wrong_value, "merges in storage order",
       [](Site& s) { s.sort_as_stored("dims", s.tensor("source")); }},
      {"expand_dim", wrong_type, "loses the sparse dim",
       [](Site& s) {
         s.result() = Tensor(s.result().raw(), s.result().dims(), {{}, s.result().feature_dim()});
       }},
      {"reverse_sequence", wrong_value, "reverses the padding too", turn_off("handle_dynamic_dims")},
      {"window", wrong_value, "looks into the padding", turn_off("use_mask")},
      {"shift_right", input_changed, "works in place",
       [](Site& s) {
         s.tensor("source").raw().copy_(s.result().raw_as(s.tensor("source").dims()).detach());
       }},
      {"gather", wrong_value, "clips to the longest sequence",
       [](Site& s) { s.forget_lengths("axis", {"source"}); }},
      {"scatter", wrong_value, "adds up the padding too", turn_off("use_mask")},
      {"slice", wrong_size, "stops one early for a negative end",
       [](Site& s) {
         if (const auto end = s.call().get<std::int64_t>("end"); end < 0) s.step.set("end", {end - 1});
       }},
      {"sequence_mask", wrong_value, "is one too long",
       [](Site& s) { s.change_result([](Raw mask) { return mask.logical_or(mask.roll(1, -1)); }); }},
      {"num_elements_of_shape", wrong_value, "counts the padding of three dims or more",
       [](Site& s) {
         if (s.call().dims("dims").size() > 2) turn_off("use_mask")(s);
       }},
      {"masked_select", wrong_value, "selects in the mask's storage order",
       [](Site& s) { s.sort_as_stored("dims", s.tensor("mask")); }},
      {"masked_scatter", wrong_value, "does not transpose the backup",
       [](Site& s) { s.misread("backup", s.tensor("mask").dims()); }},
      {"pack_padded", wrong_gradient, "passes no gradient", gradient_times("source", 0)},
  });
}

void add_model_faults(std::vector<Fault>& faults) {
  faults.append_range(std::initializer_list<Fault>{
      {"sinusoidal_positional_encoding", wrong_value, "keeps a cache whose key lacks the base",
       [](Site& s) {
         s.step.set("base", {s.remembered("base", {s.dim("spatial_dim"), s.dim("feat_dim")})});
       }},
      {"relative_positional_encoding", wrong_value, "keeps a cache whose key lacks the offset",
       [](Site& s) {
         const Dims key{s.dim("query_spatial_dim"), s.dim("key_value_spatial_dim"), s.dim("feat_dim")};
         s.step.set("query_offset", {static_cast<std::int64_t>(s.remembered("query_offset", key))});
       }},
      {"conv", wrong_value, "skips the mask", slide_into_padding},
      {"conv", wrong_gradient, "has a filter gradient that is off by 1e-4",
       gradient_times("filter", slightly_more)},
      {"transposed_conv", wrong_size, "ignores the output padding", ignore("output_padding")},
      {"pool", wrong_value, "skips the mask", slide_into_padding},
      {"calc_conv_out_length", wrong_size, "ignores the dilation of a dim",
       [](Site& s) {
         if (std::holds_alternative<Dim>(s.call().value(s.step["in_length"]))) ignore("dilation_rate")(s);
       }},
      {"stft", wrong_value, "is off by 1e-4", be_slightly_off},
      {"stft", wrong_value, "always puts the window at the left", ignore("align_window_left")},
      {"cross_entropy", wrong_value, "is off by 1e-4", be_slightly_off},
      {"ctc_loss", wrong_value, "always lets labels repeat", ignore("label_loop")},
      {"ctc_loss", wrong_gradient, "has a gradient that is off by 1%", gradient_times("logits", 1.01)},
      {"edit_distance", wrong_value, "reads the padding of its second operand",
       [](Site& s) { s.forget_lengths("b_spatial_dim", {"b"}); }},
      {"scan", wrong_value, "carries its state on through the padding",
       [](Site& s) {
         Site padded(s.call());
         padded.forget_lengths("spatial_dim", {"xs"});
         s.result(1) = padded.result(1);
       }},
      {"gather_nested", wrong_value, "reads its indices backwards",
       [](Site& s) { s.change("indices", [](Raw indices) { return indices.flip(0); }); }},
      {"dot_attention", wrong_value, "attends to the padding",
       [](Site& s) { s.forget_lengths("axis", {"keys", "values"}); }},
      {"dot_attention", wrong_value, "is off by 1e-4", be_slightly_off},
      {"LayerNorm", wrong_value, "ignores its epsilon", ignore("eps")},
      {"TransformerDecoder", wrong_value, "ignores the scale of its input", ignore("input_embedding_scale")},
      {"ConformerEncoder", wrong_value, "ignores its activation", ignore("ff_activation")},
      {"LSTM", wrong_value, "is off by 1e-4",
       [](Site& s) {
         if (s.call().handle("module").content.type() == typeid(LSTM)) be_slightly_off(s);
       },
       /*is_in_calls=*/true},
      {"gradient", wrong_gradient, "ignores the seed", ignore("seed")},
  });
}

}  // namespace

std::span<const Fault> all_faults() {
  static const std::vector<Fault> table = [] {
    std::vector<Fault> faults;
    for (const auto add : {add_pointwise_faults, add_reducing_faults, add_moving_faults, add_model_faults})
      add(faults);
    return faults;
  }();
  return table;
}

}  // namespace dimfuzz::planted
