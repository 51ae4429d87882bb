#include "explain/model.hpp"

#include <algorithm>
#include <ranges>

#include "edit/model.hpp"
#include "traits/traits.hpp"

namespace dimfuzz {
namespace {

/// One variant with the shortest length for all, and one with the longest.
Removal without_padding(const Case& program, std::size_t call) {
  const std::size_t count = batch_size_of(program, call);
  const bool has_one_input = program.steps[call].inputs().size() == 1;
  Removal removal;
  for (const bool takes_shortest : {true, false}) {
    std::int64_t length = 0;
    Case variant = with_each_input(program, call, [&](Step& input) {
      const auto [shortest, longest] = std::ranges::minmax(lengths_of(input));
      length = takes_shortest ? shortest : longest;
      input.set("lengths", as_term(Lengths(count, length)));
      input.erase("width");
    });
    removal.emplace_back(std::move(variant), count == 1 || !has_one_input
                                                 ? "no sequence is padded"
                                                 : fmt::format("{} sequences have length {}",
                                                               count == 2 ? "both" : "all", length));
  }
  return removal;
}

/// Each sequence keeps its padding.
Removal without_mates(const Case& program, std::size_t call) {
  const Case fixed =
      with_each_input(program, call, [](Step& input) { input.set("width", {width_of(input)}); });
  Removal removal;
  for (std::size_t kept = 0; kept < batch_size_of(program, call); ++kept)
    removal.emplace_back(with_only_sequences(fixed, call, {kept}), "the batch holds one sequence");
  return removal;
}

std::string what_matters(const std::vector<Need>& needs) {
  const std::array<std::pair<std::string_view, const char*>, 6> words{{
      {name_of(Trait::strides), "the strides of its input"},
      {name_of(Trait::nonfinite_padding), "NaN in its padding"},
      {name_of(Trait::padding), "what its padding holds"},
      {width_need, "padding past the longest sequence"},
      {name_of(Trait::ragged), "its padding"},
      {name_of(Trait::batched), "its batch mates"},
  }};
  const auto found =
      std::ranges::find_first_of(words, needs, {}, [](const auto& pair) { return pair.first; }, &Need::name);
  return found == words.end() ? "the batch that it is in" : found->second;
}

}  // namespace

std::vector<Experiment> model_experiments(const Case& program, const Failure& failure) {
  const std::size_t call = failure.step;
  const std::vector<std::size_t> inputs = inputs_of_model(program, program.steps[call]);
  const auto any_input = [&](const std::function<bool(const Step&)>& test) {
    return std::ranges::any_of(inputs, [&](std::size_t index) { return test(program.steps[index]); });
  };
  std::vector<Experiment> experiments;
  const auto add = [&](std::string_view need, Removal removal) {
    experiments.emplace_back(std::string(need), std::move(removal));
  };
  const auto add_option = [&](Trait trait, const char* option, const Term& value, const char* difference) {
    Case variant = with_each_input(program, call, [&](Step& input) {
      if (input[option] == value) input.erase(option);
    });
    if (variant != program) add(name_of(trait), {{std::move(variant), difference}});
  };

  if (any_input(has_padding)) add(name_of(Trait::ragged), without_padding(program, call));
  if (batch_size_of(program, call) > 1) add(name_of(Trait::batched), without_mates(program, call));
  if (any_input([](const Step& input) { return width_of(input) > std::ranges::max(lengths_of(input)); }))
    add(width_need, {{with_width_filled(program, call), "a batch mate fills the whole width"}});
  add_option(Trait::padding, "pad", {"junk"}, "the padding holds the input's `pad`, and no junk");
  add_option(Trait::nonfinite_padding, "pad", {"nan"}, "the padding holds the input's `pad`, and no NaN");
  for (const char* strides : {"reversed", "gapped"})
    add_option(Trait::strides, "strides", {strides}, "the input is contiguous");
  if (program.steps[call]["gradient"].as<bool>() && failure.symptom.kind != FailureKind::wrong_gradient) {
    Case variant = program;
    variant.steps[call].erase("gradient");
    add(name_of(Trait::requires_grad), {{std::move(variant), "it runs under torch.no_grad()"}});
  }
  return experiments;
}

void lengthen_frame_profile(Trials& trials, const Case& program, Failure& failure) {
  // A multiple of 8 keeps the remainders by the usual strides.
  constexpr std::int64_t factor = 8;
  if (!failure.breach || failure.breach->by_frame.empty() || failure.breach->by_frame.size() > 3) return;
  const Case longer = with_each_input(program, failure.step, [](Step& input) {
    const std::int64_t amount = factor * std::ranges::min(lengths_of(input));
    for (std::int64_t* size : sizes_in(input)) *size += amount;
  });
  const std::optional<ValidCase> valid = trials.is_spent() ? std::nullopt : refit(longer);
  if (const auto failing = valid ? trials.run_refitted(*valid) : std::nullopt;
      failing && failing->failure.breach)
    failure.breach->by_frame = failing->failure.breach->by_frame;
}

std::string broken_law(const Failure& failure, const std::vector<Need>& needs) {
  const std::string& check = failure.symptom.site;
  switch (failure.symptom.kind) {
    case FailureKind::raised:
      return "it raises, though it takes each of the sequences alone";
    case FailureKind::crashed:
      return "it ends the process";
    case FailureKind::timeout:
      return "it hangs";
    case FailureKind::wrong_size:
      return "the shape of a sequence's result depends on " + what_matters(needs);
    case FailureKind::wrong_gradient:
      if (check == "padding-gradient") return "the padding gets a gradient";
      return "a sequence's gradient depends on " + what_matters(needs);
    default:
      if (check == "repeat") return "a sequence's result depends on earlier calls";
      if (check == "causal") return "later frames change earlier results";
      return "a sequence's result depends on " + what_matters(needs);
  }
}

}  // namespace dimfuzz
