#include "export/gtest.hpp"

#include <fmt/ranges.h>

#include <ranges>
#include <regex>

#include "export/cpp_terms.hpp"
#include "export/dimtag_calls.hpp"

namespace dimfuzz {
namespace {

using namespace cpp;
using Lines = std::vector<std::string>;

constexpr std::string_view preamble = R"(// Link with dimtag and gtest_main.
#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "dimtag/dimtag.hpp"

namespace {

namespace dt = dimtag;
)";

/// By name. A file gets those that its test calls.
constexpr std::array<std::pair<std::string_view, std::string_view>, 6> helpers{{
    {"has_dims", R"(
bool has_dims(const dt::Tensor& x, const dt::Dims& dims) { return std::ranges::is_permutation(x.dims(), dims); }
)"},
    {"holds", R"(
// Any of its values is right, and without values, anything: as in the padding.
struct Cell {
  template <class... Values>
  Cell(Values... each) : values{static_cast<double>(each)...} {}
  std::vector<double> values;
};

// `want` is row-major along `order`.
testing::AssertionResult holds(const dt::Tensor& x, const dt::Dims& order,
                               const std::vector<Cell>& want, double tolerance = 0) {
  const at::Tensor cells = x.raw_as(order).flatten();
  if (cells.numel() != std::ssize(want)) return testing::AssertionFailure() << "got " << cells.numel() << " cells";
  for (std::int64_t i = 0; i < cells.numel(); ++i) {
    const double got = cells[i].item<double>();
    const auto is_right = [&](double value) {
      if (!std::isfinite(value)) return got == value || (std::isnan(got) && std::isnan(value));
      return std::abs(got - value) <= tolerance * std::max(1.0, std::abs(value));
    };
    if (want[i].values.empty() || std::ranges::any_of(want[i].values, is_right)) continue;
    return testing::AssertionFailure() << "cell " << i << ": got " << got << ", want " << want[i].values[0];
  }
  return testing::AssertionSuccess();
}
)"},
    {"in_own_process", R"(
// So that a crash or a hang fails this test alone.
void in_own_process(void (*test)()) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT((alarm(120), test(), _exit(testing::Test::HasFailure())), testing::ExitedWithCode(0), "");
}
)"},
    {"column_major", R"(
at::Tensor column_major(const at::Tensor& raw) { return raw.numpy_T().contiguous().numpy_T(); }
)"},
    {"gapped", R"(
at::Tensor gapped(const at::Tensor& raw, double pad) { return at::stack({raw.clone().fill_(pad), raw}, -1).select(-1, 1); }
)"},
    {"snapshot", R"(
std::string snapshot(const dt::Tensor& x) {
  const at::Tensor raw = x.raw().contiguous();
  return {static_cast<const char*>(raw.const_data_ptr()), raw.nbytes()};
}
[[maybe_unused]] std::string snapshot(const dt::Dim& dim) { return snapshot(dim.sizes()); }
)"},
}};

std::string tensor_literal(const PlannedStep& statement) {
  const Step& step = statement.step;
  std::string raw = spelt(statement.stored.value(), step["dtype"].as<std::string>());
  const auto& strides = step["strides"].as<std::string>();
  if (strides == "reversed") raw = fmt::format("column_major({})", raw);
  if (strides == "gapped") raw = fmt::format("gapped({}, {})", raw, spelt(step["pad"]));
  if (step["requires_grad"].as<bool>()) raw += ".requires_grad_()";
  const Term& dims = step[step["order"].is<None>() ? "dims" : "order"];
  Lines options;
  for (const char* name : {"sparse_dim", "feature_dim"}) {
    if (!step[name].is<None>()) options.push_back(fmt::format(".{} = {}", name, spelt(step[name])));
  }
  return fmt::format("dt::Tensor({}, {}{})", raw, spelt_as("dt::Dims", dims),
                     options.empty() ? "" : fmt::format(", {{{}}}", fmt::join(options, ", ")));
}

std::string dim_literal(const Step& step) {
  const Term name = step["name"].is<None>() ? Term{step.results.front()} : step["name"];
  const std::string kind =
      step["kind"].is<None>() ? "" : ", .kind = dt::DimKind::" + step["kind"].as<std::string>();
  return fmt::format("dt::Dim({}, {{.name = {}{}}})", spelt(step["size"]), spelt(name), kind);
}

/// Nothing for a call that C++ cannot express.
std::optional<DimtagCall> call_or_literal(const PlannedStep& statement, const TestPlan& plan) {
  const Step& step = statement.step;
  if (step.op == "dim") return DimtagCall{dim_literal(step)};
  if (step.op != "tensor") return call_of(step, plan);
  // Nested lists that do not fit their dims have no padded form.
  return statement.is_refused ? std::nullopt : std::optional(DimtagCall{tensor_literal(statement)});
}

Array parameter_array(const Term& values) {
  Array array;
  for (const Term* first = &values; first->is<Term::List>(); first = &first->as<Term::List>().at(0))
    array.shape.push_back(std::ssize(first->as<Term::List>()));
  for_each_term(values, [&](const Term& term) {
    if (term.is_number()) array.cells.push_back(term);
  });
  return array;
}

Lines load_parameters(const Step& step) {
  Lines lines{step.results.front() + ".set_parameters({"};
  for (const Term& pair : step["parameters"].items()) {
    const Term::List& parts = pair.as<Term::List>();
    lines.push_back(
        fmt::format("    {{{}, {}}},", spelt(parts[0]), spelt(parameter_array(parts[1]), "float32")));
  }
  lines.emplace_back("});");
  return lines;
}

/// Binds the next names to the leaves of the structure at `path`, which nests as `shape` does.
void bind_leaves(const PlannedStep& statement, const Term& shape, const std::string& path, Lines& lines) {
  if (shape.is<Term::List>()) {
    for (const auto& [place, item] : std::views::enumerate(shape.as<Term::List>()))
      bind_leaves(statement, item, fmt::format("std::get<dt::Structure::List>({}.content)[{}]", path, place),
                  lines);
    return;
  }
  const Kind kind = statement.results.at(lines.size()).kind;
  const char* type = kind == Kind::tensor ? "dt::Tensor" : kind == Kind::dim ? "dt::Dim" : "std::monostate";
  lines.push_back(fmt::format("[[maybe_unused]] auto {} = std::get<{}>(std::move({}.content));",
                              statement.step.results[lines.size()], type, path));
}

/// The dim or tensor in a `dt::Amount`. That holds an int if the first argument is one, and a case has no int
/// results.
std::string from_amount(const std::string& amount, const PlannedStep& statement) {
  if (statement.results.front().kind == Kind::dim) return fmt::format("std::get<dt::Dim>({})", amount);
  if (statement.step.arguments.front().term.is<Name>())
    return fmt::format("std::get<dt::Tensor>({})", amount);
  return fmt::format("dt::full({{}}, std::get<std::int64_t>({}), {{.dtype = at::kLong}})", amount);
}

/// A case has a name for each item where dimtag returns a list or a structure.
Lines bind_results(const PlannedStep& statement, const DimtagCall& returned) {
  using enum impl::Returns;
  const Step& step = statement.step;
  const OpSchema& schema = schema_of(step.op);
  const std::string call =
      returned.returns == amount ? from_amount(returned.source, statement) : returned.source;
  std::vector<std::string> names = step.results;
  if (names.empty()) return {call + ";"};
  const std::string whole = "All_" + names.front();  // names in capitals are ours
  Lines lines;
  const auto gather = [&](std::size_t first, std::size_t count) {
    names.insert(names.erase(names.begin() + first, names.begin() + first + count), whole);
  };
  const auto take_items = [&](std::size_t first, std::size_t count) {
    for (std::size_t place = 0; place < count; ++place)
      lines.push_back(fmt::format("auto {} = std::move({}.at({}));", names[first + place], whole, place));
    gather(first, count);
  };
  if (returned.returns == list) take_items(0, names.size());
  if (returned.returns == list_between_fields) take_items(1, names.size() - 2);
  if (!schema.dim_per_item_of.empty()) take_items(1, names.size() - 1);
  if (const Parameter& first = schema.parameters.front(); first.takes(Form::structure)) {
    bind_leaves(statement, step[first.name], whole, lines);
    gather(0, lines.size());
  }
  const std::string bound = fmt::format("{}", fmt::join(names, ", "));
  lines.insert(lines.begin(),
               fmt::format("auto {} = {};", names.size() == 1 ? bound : "[" + bound + "]", call));
  if (step.find("parameters") != nullptr) lines.append_range(load_parameters(step));
  return lines;
}

/// "1e-5", as people write it.
std::string tolerance_text(double tolerance) {
  static const std::regex padded(R"(\.?0*e-0?)");
  return std::regex_replace(fmt::format("{:e}", tolerance), padded, "e-");
}

/// No line can end early, or take in the next by ending in a backslash.
std::string comment_of(const std::vector<std::string>& paragraphs) {
  static const std::regex control(R"([\x00-\x1f\x7f])");
  static const std::regex line(R"( *(\S.{0,105}|\S+)(?= |$))");
  std::string comment;
  for (const std::string& paragraph : paragraphs) {
    if (!comment.empty()) comment += "//\n";
    const std::string text = std::regex_replace(paragraph, control, " ");
    for (std::sregex_iterator match(text.begin(), text.end(), line), end; match != end; ++match) {
      std::string words = match->str(1);
      words.erase(words.find_last_not_of(' ') + 1);
      comment += fmt::format("// {}{}\n", words, words.ends_with('\\') ? " //" : "");
    }
  }
  return comment;
}

std::string assertion(const Claim& claim) {
  using enum Claim::About;
  const std::string& x = claim.subject;
  const std::string order = fmt::format("{{{}}}", fmt::join(claim.dims, ", "));
  const auto cell = [](const Term& term) {
    return term.is<None>() ? "Cell()" : term.is<Term::List>() ? "Cell" + spelt(term) : spelt(term);
  };
  const auto cells = [&](const std::string& tensor) {
    return fmt::format("EXPECT_TRUE(holds({}, {}, {{{}}}{}));", tensor, order,
                       fmt::join(claim.array.cells | std::views::transform(cell), ", "),
                       claim.tolerance > 0 ? ", " + tolerance_text(claim.tolerance) : "");
  };
  const std::string dim = claim.dims.empty() ? "std::nullopt" : claim.dims.front();
  switch (claim.about) {
    case dims:
      return fmt::format("ASSERT_TRUE(has_dims({}, {}));", x, order);
    case shape:
      return fmt::format("EXPECT_EQ({}.raw_as({}).sizes().vec(), (std::vector<std::int64_t>{{{}}}));", x,
                         order, fmt::join(claim.array.shape, ", "));
    case dtype:
      return fmt::format("EXPECT_EQ({}.dtype(), {});", x, dtype_constant(claim.dtype));
    case values:
      return cells(x);
    case sparse_dim:
      return fmt::format("EXPECT_EQ({}.sparse_dim(), {});", x, dim);
    case feature_dim:
      return fmt::format("EXPECT_EQ({}.feature_dim(), {});", x, dim);
    case open_sparse_dim:
      return fmt::format("EXPECT_EQ({0}.sparse_dim().value_or({1}), {1});", x, dim);
    case own_feature_dim:
      return fmt::format(
          "EXPECT_TRUE(!{0}.feature_dim() || std::ranges::contains({0}.dims(), *{0}.feature_dim()));", x);
    case sparse_sizes:
      return cells(x + ".sparse_dim().value().sizes()");
    case sizes:
      return cells(x + ".sizes()");
    case largest:
      return fmt::format("EXPECT_EQ({}.max_size(), {});", x, spelt(claim.array.cells.front()));
    case same_dim:
      return fmt::format("EXPECT_EQ({}, {});", x, dim);
    case other_dim:
      return fmt::format("EXPECT_FALSE(std::ranges::contains(dt::Dims{}, {}));", order, x);
  }
  std::unreachable();
}

Lines action(const PlannedStep& statement, const TestPlan& plan) {
  const Step& step = statement.step;
  if (step.op == "expect" || step.op == "collect") return {};
  if (step.op == "drop") {
    const auto let_go = [](const std::string& name) {
      return fmt::format("(void)auto(std::move({}));", name);
    };
    return step.inputs() | std::views::transform(let_go) | std::ranges::to<Lines>();
  }
  const std::optional<DimtagCall> call = call_or_literal(statement, plan);
  if (!statement.is_refused) return bind_results(statement, call.value());
  return call ? Lines{fmt::format("EXPECT_ANY_THROW((void)({}));", call->source)} : Lines{};
}

}  // namespace

std::string write_gtest(const TestPlan& plan) {
  Lines lines;
  for (const PlannedStep& statement : plan.statements) {
    for (const std::string& name : statement.watched)
      lines.push_back(fmt::format("const std::string Old_{0} = snapshot({0});", name));
    lines.append_range(action(statement, plan));
    for (const std::string& name : statement.watched)
      lines.push_back(fmt::format("EXPECT_EQ(snapshot({0}), Old_{0});", name));
    for (const Claim& claim : statement.claims) {
      if (claim.is_tight)
        lines.emplace_back("// Tighter than usual, since an ordinary tolerance would hide the error.");
      lines.push_back(assertion(claim));
    }
  }
  if (plan.can_end_process) {
    for (std::string& line : lines) line.insert(0, "  ");
    lines.insert(lines.begin(), "in_own_process([] {");
    lines.emplace_back("});");
  }
  const std::string body = fmt::format("  {}\n", fmt::join(lines, "\n  "));
  std::string text(preamble);
  for (const auto& [name, source] : helpers) {
    if (body.contains(fmt::format("{}(", name))) text += source;
  }
  return fmt::format("{}\n{}TEST(Dimfuzz, {}) {{\n{}}}\n\n}}  // namespace\n", text,
                     comment_of(plan.description), plan.name, body);
}

}  // namespace dimfuzz
