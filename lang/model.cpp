#include "lang/model.hpp"

#include <algorithm>
#include <ranges>

namespace dimfuzz {
namespace {

std::vector<std::int64_t> ints_in(const Term& list) {
  std::vector<std::int64_t> numbers;
  for (const Term& item : list.as<Term::List>()) numbers.push_back(item.as<std::int64_t>());
  return numbers;
}

}  // namespace

bool is_model_case(const Case& program) {
  return std::ranges::any_of(program.steps, is_model_statement, &Step::op);
}

bool may_stand_beside_models(const Step& step) {
  return is_model_statement(step.op) || step.op == "drop" || step.op == "collect";
}

const std::string& model_name(const Step& call) { return call["name"].as<std::string>(); }

std::vector<std::size_t> inputs_of_model(const Case& program, const Step& call) {
  std::vector<std::size_t> indices;
  for (const std::string& name : call.inputs())
    indices.push_back(std::ranges::find(program.steps, std::vector{name}, &Step::results) -
                      program.steps.begin());
  return indices;
}

Lengths lengths_of(const Step& input) { return ints_in(input["lengths"]); }

std::int64_t width_of(const Step& input) {
  const Term& width = input["width"];
  return width.is<None>() ? std::ranges::max(lengths_of(input)) : width.as<std::int64_t>();
}

bool has_padding(const Step& input) { return std::ranges::min(lengths_of(input)) < width_of(input); }

std::vector<std::int64_t> seeds_of(const Step& input) {
  if (!input["seeds"].is<None>()) return ints_in(input["seeds"]);
  return {std::from_range, std::views::iota(std::int64_t{0}, std::ssize(lengths_of(input)))};
}

Term as_term(std::span<const std::int64_t> numbers) {
  Term::List items;
  for (const std::int64_t number : numbers) items.push_back({number});
  return {std::move(items)};
}

}  // namespace dimfuzz
