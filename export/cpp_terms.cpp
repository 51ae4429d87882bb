#include "export/cpp_terms.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <regex>

#include "lang/print.hpp"

namespace dimfuzz::cpp {
namespace {

using Way = std::function<std::string(const Term&)>;

std::string plain(const Term& term) { return spelt(term); }

std::string listed(std::string_view type, const Term::List& items, const Way& way = plain) {
  return fmt::format("{}{{{}}}", type, fmt::join(items | std::views::transform(way), ", "));
}

std::string or_nullopt(const Term& term) { return term.is<None>() ? "std::nullopt" : spelt(term); }

std::string structure(const Term& term) {
  if (term.is<None>()) return "dt::Structure{}";
  const bool is_list = term.is<Term::List>();
  return fmt::format("dt::Structure{{{}}}",
                     is_list ? listed("dt::Structure::List", term.items(), structure) : spelt(term));
}

/// dimtag's name for what a case calls so.
std::string word(const Term& term) {
  static const std::map<std::string, std::string> others{{"+", "add"},
                                                         {"-", "sub"},
                                                         {"*", "mul"},
                                                         {"/", "true_divide"},
                                                         {"truediv", "true_divide"},
                                                         {"//", "floor_divide"},
                                                         {"floordiv", "floor_divide"},
                                                         {"%", "mod"},
                                                         {"**", "pow"},
                                                         {"logaddexp", "log_add_exp"},
                                                         {"==", "equal"},
                                                         {"!=", "not_equal"},
                                                         {"<", "less"},
                                                         {"<=", "less_equal"},
                                                         {">", "greater"},
                                                         {">=", "greater_equal"},
                                                         {"swish", "silu"},
                                                         {"log-probs", "log_probs"},
                                                         {"LayerNorm", "layer"},
                                                         {"RMSNorm", "rms"},
                                                         {"BatchNorm", "batch"}};
  const auto other = others.find(term.as<std::string>());
  return other == others.end() ? term.as<std::string>() : other->second;
}

std::string combination(const Term& kind) {
  const std::string name = word(kind);
  return "dt::Combination::" + name + (name == "max" || name == "min" ? "imum" : "");
}

std::string positions(const Term& class_name) {
  const auto& name = class_name.as<std::string>();
  if (name.starts_with("RelPos")) return "dt::RelativePositions{}";
  return name.starts_with("RotaryPos") ? "dt::RotaryPositions{}" : "dt::NoPositions{}";
}

const std::map<std::string, Way>& ways() {
  static const std::map<std::string, Way> table{
      {"combination", combination},
      {"function", [](const Term& name) { return "dt::" + word(name); }},
      {"gated", [](const Term& name) { return spelt({name.as<std::string>().ends_with("Gated")}); }},
      {"given", [](const Term& term) { return spelt({!term.is<None>()}); }},
      {"optional", or_nullopt},
      {"optionals",
       [](const Term& term) {
         return term.is<Term::List>()
                    ? listed("std::vector<std::optional<std::int64_t>>", term.items(), or_nullopt)
                    : spelt(term);
       }},
      {"positions", positions},
      {"subsampling", [](const Term&) { return "{{.channels = 2, .filter_size = 3, .stride = 2}}"; }}};
  return table;
}

std::string argument(const Step& step, const std::string& name, const std::string& how) {
  const Term& term = step[name];
  const Parameter& parameter = schema_of(step.op)[name];
  if (const auto way = ways().find(how); way != ways().end()) return way->second(term);
  if (parameter.takes(Form::structure) && !term.is_number() && how != "plain") return structure(term);
  if (term.is<None>()) return "{}";
  if (parameter.takes(Form::dtype)) return dtype_constant(term.as<std::string>());
  if (term.is<std::string>() && !how.empty()) return fmt::format("dt::{}::{}", how, word(term));
  if (parameter.takes(Form::dims) || parameter.takes(Form::axes) || how == "dims")
    return listed("dt::Dims", term.items());
  if (parameter.takes(Form::ints) && term.is<Term::List>())
    return listed("std::vector<std::int64_t>", term.items());
  return spelt(term);
}

std::string options(const std::string& fields, const Step& step) {
  static const std::regex field(R"((\w+)(?:=(\w+))?(?::(\w+))?)");
  std::vector<std::string> given;
  for (std::sregex_iterator match(fields.begin(), fields.end(), field), end; match != end; ++match) {
    const std::string name = (*match)[(*match)[2].matched ? 2 : 1];
    if (step.find(name) == nullptr || step[name].is<None>()) continue;
    given.push_back(fmt::format(".{} = {}", match->str(1), argument(step, name, (*match)[3])));
  }
  return fmt::format("{{{}}}", fmt::join(given, ", "));
}

}  // namespace

std::string spelt(const Term& term) {
  if (term.is<bool>()) return term.as<bool>() ? "true" : "false";
  if (term.is<std::string>()) return fmt::format("{:?}", term.as<std::string>());
  if (term.is<Term::List>()) return listed("", term.items());
  if (term == named(std::string(single_step_name))) return "dt::single_step_dim";
  if (term == Term{INT64_MIN}) return "INT64_MIN";
  if (!term.is<double>() || std::isfinite(term.as<double>())) return print(term);
  return std::isnan(term.as<double>()) ? "NAN" : term.as<double>() < 0 ? "-INFINITY" : "INFINITY";
}

std::string dtype_constant(std::string_view name) {
  return std::array{"at::kBool", "at::kInt", "at::kLong", "at::kFloat",
                    "at::kDouble"}[std::to_underlying(dtype_named(name).value())];
}

std::string spelt(const Array& array, std::string_view dtype) {
  const bool has_floats = is_float(dtype_named(dtype).value());
  const std::string cells =
      listed(has_floats ? "std::vector<double>" : "std::vector<std::int64_t>", array.cells);
  const std::string view =
      array.shape.size() == 1 ? "" : fmt::format(".view({{{}}})", fmt::join(array.shape, ", "));
  return fmt::format("at::tensor({}).to({}){}", cells, dtype_constant(dtype),
                     array.shape.empty() ? ".squeeze()" : view);
}

std::string filled(std::string_view pattern, const Step& step) {
  static const std::regex hole(R"(\$(\w+)(?::(\w+))?|\[([\w =:]+)\])");
  std::string text;
  std::string rest(pattern);
  for (std::smatch match; std::regex_search(rest, match, hole); rest = match.suffix()) {
    text += match.prefix();
    text += match[1].matched ? argument(step, match[1], match[2]) : options(match[3], step);
  }
  text += rest;
  constexpr std::string_view defaulted = ", {})";
  while (text.ends_with(defaulted)) text.replace(text.size() - defaulted.size(), defaulted.size(), ")");
  return text;
}

}  // namespace dimfuzz::cpp
