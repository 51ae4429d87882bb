#include "generate/model.hpp"

#include <bit>

#include "lang/model.hpp"

namespace dimfuzz {
namespace {

constexpr std::int64_t seeds = 1000;

/// From `low` to `high`: at the end of a block, or one beside it.
std::int64_t draw_round(Choices& choices, std::int64_t low, std::int64_t high) {
  const std::int64_t near = choices.between(low, high);
  const std::int64_t block = choices.happens(odds.evenly)
                                 ? static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(near)))
                                 : choices.pick(odds.block_sizes);
  const std::int64_t round = near - (near % block) + choices.between(-1, 1);
  return round >= low && round <= high ? round : near;
}

std::int64_t draw_width(Choices& choices, const ModelInput& input, std::int64_t span) {
  const std::int64_t unit =
      choices.happens(odds.sometimes)
          ? 1
          : std::max<std::int64_t>(1, input.min_length / odds.span_units_per_min_length);
  const std::int64_t low = std::min(input.min_length + 1, input.max_length);
  const std::int64_t high = std::min(input.min_length + (span * unit), input.max_length);
  if (high == input.max_length && choices.happens(odds.seldom)) return high;
  return choices.happens(odds.round_width) ? draw_round(choices, low, high) : choices.between(low, high);
}

/// Faults crowd at little padding, at much padding, and at the ends of blocks.
std::int64_t draw_length(Choices& choices, std::int64_t low, std::int64_t high) {
  if (choices.happens(odds.occasionally)) return std::max(low, high - choices.below(4));
  if (choices.happens(odds.seldom)) return std::min(high, low + choices.below(3));
  return choices.happens(odds.occasionally) ? draw_round(choices, low, high) : choices.between(low, high);
}

std::int64_t draw_batch_size(Choices& choices, bool is_long) {
  if (is_long) return choices.between(2, 3);
  return choices.happens(odds.large_batch) ? choices.between(2, odds.max_batch_size)
                                           : choices.pick(odds.batch_sizes);
}

Lengths draw_lengths(Choices& choices, const ModelInput& input, std::int64_t count, std::int64_t width,
                     bool has_spare_width) {
  Lengths lengths(count, width);
  if (!has_spare_width && choices.happens(odds.equal_lengths)) return lengths;
  for (std::int64_t& length : lengths | std::views::drop(has_spare_width ? 0 : 1))
    length = draw_length(choices, input.min_length, std::max(input.min_length, width - 1));
  return choices.shuffled(std::move(lengths));
}

Step input_with(const Lengths& lengths, std::int64_t width, const std::vector<std::int64_t>& own_seeds) {
  Step step{.op = "sequences"};
  step.set("lengths", as_term(lengths));
  step.set("seeds", as_term(own_seeds));
  if (width > std::ranges::max(lengths)) step.set("width", {width});
  return step;
}

void draw_options(Choices& choices, const ModelInput& input, Step& step) {
  if (has_padding(step) && choices.happens(odds.junk_in_padding)) step.set("pad", {"junk"});
  if (has_padding(step) && input.takes_nan && choices.happens(odds.requested_check)) step.set("pad", {"nan"});
  if (choices.happens(odds.model_strides)) step.set("strides", {choices.pick({"reversed", "gapped"})});
  const std::int64_t first = lengths_of(step).front();
  if (input.is_causal && first > input.min_length && choices.happens(odds.requested_check))
    step.set("cut", {draw_length(choices, input.min_length, first - 1)});
}

std::int64_t most_sequences(const Model& model, const Lengths& widths) {
  return std::clamp<std::int64_t>(model.frames_per_batch / std::ranges::fold_left(widths, 0L, std::plus()), 3,
                                  max_sequences);
}

ValidCase case_with(const Model& model, std::vector<Step> inputs, bool has_gradient) {
  Term::List names;
  for (Step& input : inputs) {
    input.results = {fmt::format("x{}", names.size() + 1)};
    names.push_back(named(input.results.front()));
  }
  Step& call = inputs.emplace_back(Step{.op = "model"});
  call.set("name", {model.name});
  call.set("inputs", {names});
  if (has_gradient) call.set("gradient", {true});
  return refit({std::move(inputs)}).value();
}

ValidCase random_case(Choices& choices, const Model& model) {
  Lengths widths;
  bool is_long = false;
  for (const ModelInput& input : model.inputs) {
    const std::int64_t span = choices.pick(odds.width_spans);
    is_long |= span >= odds.long_span;
    widths.push_back(draw_width(choices, input, span));
  }
  const std::int64_t count = std::min(draw_batch_size(choices, is_long), most_sequences(model, widths));
  std::vector<Step> inputs;
  for (const auto& [input, width] : std::views::zip(model.inputs, widths)) {
    const bool has_spare_width = model.takes_spare_width && (count == 1 || choices.happens(odds.spare_width));
    std::vector<std::int64_t> own_seeds(count);
    for (std::int64_t& seed : own_seeds) seed = choices.below(seeds);
    inputs.push_back(
        input_with(draw_lengths(choices, input, count, width, has_spare_width), width, own_seeds));
    draw_options(choices, input, inputs.back());
  }
  // A large model has millions of parameters to compare.
  const bool is_large = model.frames_per_batch < odds.large_model_batch * model.inputs.front().min_length;
  return case_with(
      model, std::move(inputs),
      model.has_gradient && !is_long && choices.happens(is_large ? odds.very_rarely : odds.model_gradient));
}

/// One width with each length below it. A length keeps its values from one width to the next, so the target
/// need not run it alone again. The first round has plain padding, and later ones have options too.
ValidCase sweep_case(Choices& choices, const Model& model, std::uint64_t seed, std::int64_t number) {
  const std::int64_t round = number / odds.sweep_span;
  const std::int64_t widest = (number % odds.sweep_span) + 1;
  const auto length_at = [](const ModelInput& input, std::int64_t place) {
    const std::int64_t unit = std::max<std::int64_t>(1, input.min_length / odds.sweep_units_per_min_length);
    return std::min(input.min_length + (place * unit), input.max_length);
  };
  const Lengths widths(std::from_range,
                       model.inputs | std::views::transform(std::bind_back(length_at, widest)));
  std::vector places = choices.shuffled(std::vector(std::from_range, std::views::iota(0L, widest)));
  places.resize(std::min(widest, most_sequences(model, widths) - 1));
  if (round == 0 || !model.takes_spare_width || !choices.happens(odds.spare_width))
    places.insert(places.begin() + choices.between(0, std::ssize(places)), widest);

  const std::int64_t first_seed = Choices(seed, round).below(seeds);
  const std::vector own_seeds(std::from_range,
                              places | std::views::transform(std::bind_front(std::plus(), first_seed)));
  std::vector<Step> inputs;
  for (const auto& [input, width] : std::views::zip(model.inputs, widths)) {
    const Lengths lengths(std::from_range, places | std::views::transform(std::bind_front(length_at, input)));
    inputs.push_back(input_with(lengths, width, own_seeds));
    if (round > 0) draw_options(choices, input, inputs.back());
  }
  return case_with(model, std::move(inputs), /*has_gradient=*/false);
}

}  // namespace

ValidCase extreme_case(const Model& model) {
  std::vector<Step> inputs;
  inputs.reserve(model.inputs.size());
  for (const ModelInput& input : model.inputs)
    inputs.push_back(input_with({input.max_length, input.min_length}, input.max_length, {0, 1}));
  return case_with(model, std::move(inputs), /*has_gradient=*/false);
}

ValidCase draw_model_case(Choices& choices, const Model& model, std::uint64_t seed, std::int64_t number) {
  if (number % odds.cases_per_sweep_case != 0) return random_case(choices, model);
  return sweep_case(choices, model, seed, number / odds.cases_per_sweep_case);
}

}  // namespace dimfuzz
