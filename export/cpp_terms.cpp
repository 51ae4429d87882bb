#include "export/cpp_terms.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <ranges>

#include "lang/print.hpp"
#include "targets/impl/dtypes.hpp"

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

std::string spelt_as(std::string_view type, const Term& term) {
  if (type == "dt::Structure") return structure(term);
  if (type.starts_with("std::optional<")) return or_nullopt(term);
  if (term.is<None>()) return "{}";
  if (type == "dt::DType") return dtype_constant(term.as<std::string>());
  if (type == "dt::Dims") return listed(type, term.items());
  if (!term.is<Term::List>()) return spelt(term);
  // Braces alone cannot pick the list among the forms of a variant.
  if (type == "dt::IntPerDim" || type == "dt::ConvPadding")
    return listed("std::vector<std::int64_t>", term.items());
  if (type == "OptionalIntPerDim")
    return listed("std::vector<std::optional<std::int64_t>>", term.items(), or_nullopt);
  return spelt(term);
}

std::string dtype_constant(std::string_view name) {
  return impl::visit_aten_type(dtype_named(name).value(),
                               [](auto type) { return std::string(type.spelling); });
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

}  // namespace dimfuzz::cpp
