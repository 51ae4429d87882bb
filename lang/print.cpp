#include "lang/print.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <ranges>

namespace dimfuzz {
namespace {

struct TermPrinter {
  std::string operator()(None /*unused*/) const { return "None"; }
  std::string operator()(bool value) const { return value ? "True" : "False"; }
  std::string operator()(std::int64_t value) const { return std::to_string(value); }
  std::string operator()(const Name& name) const { return name.text; }

  std::string operator()(double value) const {
    if (std::isnan(value)) return "nan";
    const std::string shortest = fmt::format("{}", value);
    return shortest.find_first_of(".ei") == std::string::npos ? shortest + ".0" : shortest;
  }

  std::string operator()(const std::string& text) const {
    std::string quoted = "\"";
    for (const char c : text) {
      if (c == '"' || c == '\\' || c == '\n') quoted += '\\';
      quoted += c == '\n' ? 'n' : c;
    }
    return quoted + '"';
  }

  std::string operator()(const Term::List& list) const {
    std::vector<std::string> items;
    for (const Term& item : list) items.push_back(print(item));
    return fmt::format("[{}]", fmt::join(items, ", "));
  }
};

std::string describe(Form form, const Parameter& parameter) {
  switch (form) {
    case Form::tensor:
      return "a tensor";
    case Form::tensors:
      return "a list of tensors";
    case Form::number:
    case Form::fraction:
    case Form::real:
      return "a number";
    case Form::natural:
    case Form::positive:
    case Form::negative:
      return "an int";
    case Form::ints:
      return "a list of ints";
    case Form::scalar_tensor:
    case Form::batched_tensor:
      return "an int tensor";
    case Form::mask:
      return "a bool tensor";
    case Form::dim:
    case Form::axis:
      return "a dim";
    case Form::dims:
    case Form::axes:
      return "a list of dims";
    case Form::single_step:
      return std::string(single_step_name);
    case Form::flag:
      return "True or False";
    case Form::dtype: {
      auto taken = all_dtypes | std::views::filter([&](DType d) { return contains(parameter.dtypes, d); });
      return fmt::format("one of \"{}\"", fmt::join(taken | std::views::transform(name_of), "\", \""));
    }
    case Form::choice:
      return fmt::format("one of \"{}\"", fmt::join(parameter.choices, "\", \""));
    case Form::text:
      return "a string";
    case Form::amounts:
      return "a list of (left, right) pairs";
    case Form::tensor_and_dim:
      return "a (tensor, dim) pair";
    case Form::values:
      return "numbers in nested lists";
    case Form::none:
      return "None";
    case Form::structure:
      return "tensors, dims and None, alone or in lists";
    case Form::module:
      return "a module";
    case Form::state:
      return "a module's state";
    case Form::dim_map:
      return "a dim map";
    case Form::parameters:
      return "a list of (name, values) pairs";
    case Form::any_name:
      return "a name";
    case Form::sequences:
      return "the result of sequences()";
  }
  std::unreachable();
}

}  // namespace

std::string print(const Term& term) { return std::visit(TermPrinter{}, term.value); }

std::string print(const Step& step) {
  const Spelling spelling = spell(step);
  std::vector<std::string> arguments;
  arguments.reserve(spelling.positional.size() + spelling.keywords.size());
  for (const Term* term : spelling.positional) arguments.push_back(print(*term));
  for (const Argument* keyword : spelling.keywords) {
    arguments.push_back(keyword->parameter + "=" + print(keyword->term));
  }
  return fmt::format("{}{}{}({})", fmt::join(step.results, ", "), step.results.empty() ? "" : " = ", step.op,
                     fmt::join(arguments, ", "));
}

std::string print(const Case& program) {
  std::string text = fmt::format("format({})\n", case_format);
  for (const Step& step : program.steps) text += print(step) + '\n';
  return text;
}

std::string print(const OpSchema& schema) {
  std::vector<std::string> parts;
  bool keywords_only = false;
  for (const auto& [i, parameter] : std::views::enumerate(schema.parameters)) {
    if (std::cmp_equal(i, schema.positional) && !keywords_only) parts.emplace_back("*");
    keywords_only = parameter.is_rest;
    std::string part = (parameter.is_rest ? "*" : "") + std::string(parameter.name);
    if (parameter.fallback && !parameter.is_rest) part += "=" + print(*parameter.fallback);
    parts.push_back(part);
  }
  return fmt::format("{}({})", schema.name, fmt::join(parts, ", "));
}

std::string describe_forms(const Parameter& parameter) {
  std::vector<std::string> forms;
  for (const Form form : parameter.forms) {
    std::string words = describe(form, parameter);
    if (!std::ranges::contains(forms, words)) forms.push_back(std::move(words));
  }
  return fmt::format("{}", fmt::join(forms, " or "));
}

}  // namespace dimfuzz
