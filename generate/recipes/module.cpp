// Draws the classes' arguments. Models are tiny, which keeps the reference fast and its bounds tight.
#include <algorithm>

#include "generate/recipes/module_use.hpp"
#include "generate/recipes/sequences.hpp"
#include "reference/evaluate.hpp"
#include "reference/values.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

/// A constructor's arguments, for sources over `batch`.
struct Constructor {
  CallDraft& call;
  Dims batch;
  Choices& choices = call.draft.choices;

  Dim set_dim(std::string_view parameter, std::int64_t size, const Dims& taken = {}) {
    const Dim dim = draw_features(call.draft, size, batch | taken);
    call.set(parameter, name_of(dim));
    return dim;
  }
  Dim set_dim(std::string_view parameter) { return set_dim(parameter, choices.pick({2, 3, 4, 2, 3, 1})); }

  void set_dim_or_none(std::string_view parameter) {
    call.set(parameter, {});
    if (!choices.happens(odds.often)) set_dim(parameter);
  }
  void set_dim_or_size(std::string_view parameter, std::int64_t size) {
    call.set(parameter, {size});
    if (choices.happens(odds.evenly)) set_dim(parameter, size);
  }
  [[nodiscard]] bool starts_with(std::string_view parameter, std::string_view prefix) const {
    return call[parameter].as<std::string>().starts_with(prefix);
  }
};

void in_and_out(Constructor& made) {
  made.set_dim("in_dim");
  made.set_dim("out_dim");
}

void norm(Constructor& made) {
  const Dim first = made.set_dim("in_dim", made.choices.pick({3, 4, 2, 5, 1}));
  maybe_set(made.call, "eps", made.choices.pick<Term>({{1e-5}, {0.1}, {1}, {1e-3}}));
  if (!made.call.schema()["in_dim"].takes(Form::dims) || !made.choices.happens(odds.often)) return;
  Dims dims{first};
  if (!made.choices.happens(odds.sometimes))
    dims.push_back(draw_features(made.call.draft, 2, made.batch | dims));
  made.call.set("in_dim", names_of(dims));
}

/// Positions are encoded in pairs of features.
void heads(Constructor& made, bool has_positions) {
  const std::int64_t count = made.choices.pick({2, 1, 2, 3});
  const std::int64_t keys = has_positions ? made.choices.pick({2, 4, 4}) : made.choices.pick({2, 1, 3});
  made.set_dim_or_size("num_heads", count);
  // A library splits the totals by the heads, so it needs the two apart.
  const Dims taken = made.call["num_heads"].is<Name>() ? Dims{made.call.values().dim("num_heads")} : Dims{};
  made.set_dim("key_dim_total", count * keys, taken);
  made.set_dim("value_dim_total", count * made.choices.pick({2, 1, 2}), taken);
  made.set_dim_or_none("proj_dim");
}

void self_attention(Constructor& made) {
  const std::string_view name = made.call.schema().name;
  const bool is_relative = name.starts_with("RelPos");
  const bool needs_pairs = is_relative && made.call["learnable_pos_emb"] != Term{true};
  made.set_dim("in_dim", needs_pairs ? made.choices.pick({2, 4}) : made.choices.pick({2, 3, 4, 1}));
  heads(made, name.starts_with("Rotary") || (needs_pairs && made.call["with_linear_pos"] == Term{false}));
}

void cross_attention(Constructor& made) {
  made.set_dim("encoder_dim");
  made.set_dim("query_in_dim");
  heads(made, /*has_positions=*/false);
}

/// Sets what all models have, and returns the size of the model dim.
std::int64_t model(Constructor& made, std::string_view dim_parameter) {
  CallDraft& call = made.call;
  Choices& choices = made.choices;
  const std::int64_t pair = made.starts_with("self_att", "Rotary") ? 2 : 1;
  const bool has_default_heads = pair == 1 && choices.happens(odds.seldom);
  const std::int64_t count = has_default_heads
                                 ? call.schema()["num_heads"].fallback.value_or(Term{1}).as<std::int64_t>()
                                 : choices.pick({2, 1});
  const std::int64_t size = has_default_heads ? count : count * pair == 4 ? 4 : choices.pick({4, 4, 4, 6});
  call.omit("num_heads");
  if (!has_default_heads) call.set("num_heads", {count});
  call.set("num_layers", {choices.happens(odds.occasionally) ? 2 : 1});
  call.set(dim_parameter, {size});
  if (!choices.happens(odds.sometimes)) made.set_dim(dim_parameter, size);
  maybe_set(call, "input_embedding_scale", choices.pick<Term>({{1}, {0.5}, {1.5}}));
  return size;
}

void hidden_size(Constructor& made) {
  made.call.omit("ff_dim");
  if (!made.choices.happens(odds.occasionally))
    made.set_dim_or_size("ff_dim", made.choices.pick({3, 4, 2, 5}));
}

void transformer(Constructor& made, bool has_embedding) {
  CallDraft& call = made.call;
  const std::int64_t size = model(made, "model_dim");
  if (!has_embedding && !call["model_dim"].is<Name>()) made.set_dim("model_dim", size);
  Dims features = call["model_dim"].is<Name>() ? Dims{call.values().dim("model_dim")} : Dims{};
  call.omit("embed_dim");
  if (has_embedding && made.choices.happens(odds.sometimes))
    features.push_back(made.set_dim("embed_dim", made.choices.pick({4, 6})));
  made.set_dim("vocab_dim", made.choices.pick({3, 4, 2, 5}), features);
}

void transformer_encoder(Constructor& made) {
  // Its gated block is always 256 wide, and slow.
  if (!made.choices.happens(odds.seldom)) maybe_set(made.call, "ff", {"FeedForward"});
  transformer(made, !made.call["input_embedding"].is<None>());
}

void transformer_decoder(Constructor& made) {
  CallDraft& call = made.call;
  const bool has_embedding = call["input_embedding"].as<bool>();
  transformer(made, has_embedding);
  hidden_size(made);
  made.set_dim_or_none("encoder_dim");
  const bool fits = has_embedding && (call["embed_dim"].is<None>() || call["embed_dim"] == call["model_dim"]);
  if (call["logits_with_bias"].as<bool>() && fits) {
    call.set("share_embedding", {false});
  } else if (!fits) {
    maybe_set(call, "share_embedding", {false});
  }
}

void conformer_encoder(Constructor& made) {
  const std::int64_t size = model(made, "out_dim");
  made.set_dim("in_dim", made.choices.happens(odds.evenly) ? size : made.choices.pick({3, 2, 5}));
  hidden_size(made);
  made.call.omit("conv_kernel_size");
  if (!made.choices.happens(odds.seldom))
    made.call.set("conv_kernel_size", {made.choices.pick({3, 2, 4, 5, 1})});
}

using Drawer = void (*)(Constructor&);
constexpr auto classes = std::to_array<std::pair<std::string_view, Drawer>>({
    {"Linear", in_and_out},
    {"Embedding", in_and_out},
    {"LSTM", in_and_out},
    {"LayerNorm", norm},
    {"RMSNorm", norm},
    {"BatchNorm", norm},
    {"SelfAttention", self_attention},
    {"CausalSelfAttention", self_attention},
    {"RotaryPosSelfAttention", self_attention},
    {"RotaryPosCausalSelfAttention", self_attention},
    {"RelPosSelfAttention", self_attention},
    {"RelPosCausalSelfAttention", self_attention},
    {"CrossAttention", cross_attention},
    {"TransformerEncoder", transformer_encoder},
    {"TransformerDecoder", transformer_decoder},
    {"ConformerEncoder", conformer_encoder},
});

/// Now and then gives one parameter values that no seed does: whole numbers, many of them equal or 0.
void draw_parameters(CallDraft& call) {
  Choices& choices = call.draft.choices;
  maybe_set(call, "seed", {choices.below(100)});
  call.omit("parameters");
  if (!choices.happens(odds.occasionally)) return;
  for (const Parameter& parameter : call.schema().parameters) call[parameter.name];
  const Term::List all =
      std::get<Handle>(evaluate(call.values().step(), call.draft.scope()).front()).parameters().items();
  Term::List given;
  if (!all.empty()) given.push_back(choices.pick(all));
  Term parameters{std::move(given)};
  Choices bulk = choices.branch();
  for_each_term(parameters, [&](Term& term) {
    if (term.is_number()) term = {bulk.below(2)};
  });
  call.set("parameters", std::move(parameters));
}

ModuleUse construct(CallDraft& call) {
  Constructor made{call, draw_batch(call.draft)};
  std::ranges::find(classes, call.schema().name, &std::pair<std::string_view, Drawer>::first)->second(made);
  draw_parameters(call);
  call.add();
  return {call.draft, made.batch};
}

/// A module of a class that has the method, and is among the run's ops if any such class is.
ModuleUse add_module_with(Draft& draft, bool (*has_method)(std::string_view name)) {
  std::vector<std::string_view> fitting;
  std::vector<std::string_view> wanted;
  for (const auto& [name, drawer] : classes) {
    if (has_method(name)) (draft.may_call(name) ? wanted : fitting).push_back(name);
  }
  return add_module(draft, draft.choices.pick(wanted.empty() ? fitting : wanted));
}

void call_recipe(CallDraft& call) {
  ModuleUse use = add_module_with(call.draft, [](std::string_view) { return true; });
  if (use.module().state != Module::State::none && call.draft.choices.happens(odds.evenly)) use.exercise();
  use.add_call(call);
}

void initial_state_recipe(CallDraft& call) {
  ModuleUse use = add_module_with(call.draft, [](std::string_view name) {
    return name.contains("Causal") || name == "LSTM" || name == "TransformerDecoder";
  });
  use.add_initial_state(call);
  use.exercise();
}

void transform_encoder_recipe(CallDraft& call) {
  ModuleUse use = add_module_with(call.draft, [](std::string_view name) {
    return name == "CrossAttention" || name == "TransformerDecoder";
  });
  use.add_encoder(call);
  use.exercise();
}

}  // namespace

ModuleUse add_module(Draft& draft, std::string_view name) {
  CallDraft call(draft, schema_of(name));
  return construct(call);
}

void module_recipes(Recipes& recipes) {
  for (const auto& [name, drawer] : classes)
    recipes[name] = [](CallDraft& call) { construct(call).exercise(); };
  recipes["call"] = call_recipe;
  recipes["initial_state"] = initial_state_recipe;
  recipes["transform_encoder"] = transform_encoder_recipe;
}

}  // namespace dimfuzz
