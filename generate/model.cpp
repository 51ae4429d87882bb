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

std::int64_t draw_batch_size(Choices& choices, std::int64_t span) {
  if (span >= odds.long_span) return choices.between(2, 3);
  return choices.happens(odds.large_batch) ? choices.between(2, odds.max_batch_size)
                                           : choices.pick(odds.batch_sizes);
}

Lengths draw_lengths(Choices& choices, const ModelInput& input, std::int64_t count, std::int64_t width,
                     bool has_spare_width) {
  Lengths lengths(count, width);
  const bool are_equal = !has_spare_width && choices.happens(odds.equal_lengths);
  for (std::int64_t& length : lengths | std::views::drop(are_equal ? count : has_spare_width ? 0 : 1))
    length = draw_length(choices, input.min_length, std::max(input.min_length, width - 1));
  return choices.shuffled(std::move(lengths));
}

Step draw_input(Choices& choices, const ModelInput& input, std::int64_t count, std::int64_t span,
                bool may_have_spare_width) {
  const std::int64_t width = draw_width(choices, input, span);
  const bool has_spare_width = may_have_spare_width && (count == 1 || choices.happens(odds.spare_width));
  const Lengths lengths = draw_lengths(choices, input, count, width, has_spare_width);
  std::vector<std::int64_t> own_seeds(count);
  for (std::int64_t& seed : own_seeds) seed = choices.below(seeds);

  Step step{.op = "sequences"};
  step.set("lengths", as_term(lengths));
  step.set("seeds", as_term(own_seeds));
  if (width > std::ranges::max(lengths)) step.set("width", {width});
  if (has_padding(step) && choices.happens(odds.junk_in_padding)) step.set("pad", {"junk"});
  if (has_padding(step) && input.takes_nan && choices.happens(odds.requested_check)) step.set("pad", {"nan"});
  if (choices.happens(odds.model_strides)) step.set("strides", {choices.pick({"reversed", "gapped"})});
  if (input.is_causal && lengths.front() > input.min_length && choices.happens(odds.requested_check))
    step.set("cut", {draw_length(choices, input.min_length, lengths.front() - 1)});
  return step;
}

}  // namespace

ValidCase draw_model_case(Choices& choices, const Model& model) {
  std::vector<std::int64_t> spans(model.inputs.size());
  for (std::int64_t& span : spans) span = choices.pick(odds.width_spans);
  const std::int64_t longest_span = std::ranges::max(spans);
  const std::int64_t count = draw_batch_size(choices, longest_span);

  Case program;
  Term::List names;
  for (const auto& [input, span] : std::views::zip(model.inputs, spans)) {
    Step& step = program.steps.emplace_back(draw_input(choices, input, count, span, model.takes_spare_width));
    step.results = {fmt::format("x{}", program.steps.size())};
    names.push_back(named(step.results.front()));
  }
  Step& call = program.steps.emplace_back(Step{.op = "model"});
  call.set("name", {model.name});
  call.set("inputs", {names});
  if (model.has_gradient && longest_span < odds.long_span && choices.happens(odds.model_gradient))
    call.set("gradient", {true});
  return refit(std::move(program)).value();
}

}  // namespace dimfuzz
