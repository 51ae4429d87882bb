#include "export/dimtag_calls.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <stdexcept>

#include "export/cpp_terms.hpp"

namespace dimfuzz::cpp {
namespace {

const impl::CallTexts& entries() {
  static const impl::CallTexts texts = [] {
    impl::CallTexts all;
#define DIMFUZZ_ADD(name) impl::bind_##name(all);
    DIMFUZZ_FAMILIES(DIMFUZZ_ADD)
#undef DIMFUZZ_ADD
    return all;
  }();
  return texts;
}

const PlannedStep& maker_of(const Term& name, const TestPlan& plan) {
  return *std::ranges::find_if(plan.statements, [&](const PlannedStep& statement) {
    return std::ranges::contains(statement.step.results, name.as<Name>().text);
  });
}

bool is_operand(const Term& term, const TestPlan& plan) {
  if (!term.is<Name>()) return term.is_number();
  const PlannedStep& maker = maker_of(term, plan);
  const auto name = std::ranges::find(maker.step.results, term.as<Name>().text);
  return maker.results.at(name - maker.step.results.begin()).kind == Kind::tensor;
}

struct Source {
  std::string text;
  /// It stands for an argument that was not given, so a struct of options can do without it.
  bool is_default = false;
};

/// Copies an entry and replaces each reader. Of C++ it knows only brackets, commas and designated fields.
class EntryPrinter {
 public:
  EntryPrinter(std::string_view entry, const Step& step, const TestPlan& plan)
      : rest_(entry), step_(step), plan_(plan) {}

  /// Reads up to the next comma or closing bracket.
  Source expression() {
    take(spaces());
    Source whole = piece();
    while (!is_at_end_of_item()) whole = {whole.text + piece().text};
    return whole;
  }

 private:
  Source piece() {
    if (rest_.starts_with('(')) return arguments();
    if (rest_.starts_with('{')) return braces();
    if (rest_.starts_with('"')) return {fmt::format("\"{}\"", quoted())};
    const std::string_view word = identifier();
    if (word.empty()) return {std::string(take(1))};
    if (word == "arg") return reader();
    if (accept("(arg)")) return EntryPrinter(entries().parts.at(word), step_, plan_).expression();
    return {std::string(word)};
  }

  /// Empty braces at the end are left to the function's defaults.
  Source arguments() {
    std::vector<std::string> items;
    for (expect("("); !accept(")"); accept(",")) items.push_back(expression().text);
    while (items.size() > 1 && items.back() == "{}") items.pop_back();
    return {fmt::format("({})", fmt::join(items, ", "))};
  }

  Source braces() {
    std::vector<std::string> items;
    for (expect("{"); !accept("}"); accept(",")) {
      if (!accept(".")) {
        items.push_back(expression().text);
        continue;
      }
      const std::string_view field = identifier();
      expect("=");
      const Source value = expression();
      if (!value.is_default) items.push_back(fmt::format(".{} = {}", field, value.text));
    }
    const bool is_block = !items.empty() && items.back().ends_with(';');
    return {fmt::format("{{{1}{0}{1}}}", fmt::join(items, ", "), is_block ? " " : ""), items.empty()};
  }

  /// What follows `arg` in `arg.maybe<Int>("groups").value_or(1)`. The readers are those of `impl::Call`.
  Source reader() {
    expect(".");
    const std::string_view method = identifier();
    std::string_view type = method == "dims" ? "dt::Dims" : "";
    if (accept("<")) {
      type = take(rest_.find(">("));
      expect(">");
    }
    expect("(");
    const std::string_view parameter = quoted();
    const Term& term = step_[parameter];
    const bool is_given = step_.find(parameter) != nullptr;
    if (type == "StructureOrOperand") type = is_operand(term, plan_) ? "dt::Operand" : "dt::Structure";

    Source source{spelt_as(type, term), !is_given || term.is<None>()};
    if (method == "is_not_none") source = {spelt({!term.is<None>()}), !is_given};
    if (method == "only" && term.is<Name>() != (type == "dt::Tensor")) source.is_default = true;
    if (method == "choice") choose(term, source.text);
    expect(")");
    if (accept(".value_or(")) {
      const Source fallback = expression();
      if (term.is<None>()) source.text = fallback.text;
      expect(")");
    }
    return source;
  }

  /// Reads `, {{"word", value}, ...}`, and sets `text` to the value for the term if that is a word.
  void choose(const Term& term, std::string& text) {
    expect(",");
    for (expect("{"); !accept("}"); accept(",")) {
      expect("{");
      const std::string word(quoted());
      expect(",");
      const Source value = expression();
      if (term == Term{word}) text = value.text;
      expect("}");
    }
  }

  std::string_view take(std::size_t count) {
    if (count > rest_.size()) throw std::logic_error(fmt::format("the entry of {} ends early", step_.op));
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::string_view identifier() {
    const auto is_letter = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
    return take(std::ranges::find_if_not(rest_, is_letter) - rest_.begin());
  }

  std::string_view quoted() {
    expect("\"");
    const std::string_view text = take(rest_.find('"'));
    take(1);
    return text;
  }

  [[nodiscard]] std::size_t spaces() const { return std::min(rest_.find_first_not_of(' '), rest_.size()); }

  [[nodiscard]] bool is_at_end_of_item() const {
    return spaces() == rest_.size() || std::string_view(",)}").contains(rest_[spaces()]);
  }

  /// Takes the token and the spaces before it, or else nothing.
  bool accept(std::string_view token) {
    if (!rest_.substr(spaces()).starts_with(token)) return false;
    take(spaces() + token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token))
      throw std::logic_error(fmt::format("the entry of {} lacks `{}` before `{}`", step_.op, token, rest_));
  }

  std::string_view rest_;
  const Step& step_;
  const TestPlan& plan_;
};

const impl::CallText* entry_of(const Step& step, const TestPlan& plan) {
  if (const auto found = entries().ops.find(step.op); found != entries().ops.end()) return &found->second;
  const std::string_view constructor = entries().ops.at(maker_of(step["module"], plan).step.op).expression;
  const auto found = entries().methods.find({step.op, constructor.substr(0, constructor.find('('))});
  return found == entries().methods.end() ? nullptr : &found->second;
}

}  // namespace

std::optional<DimtagCall> call_of(const Step& step, const TestPlan& plan) {
  const impl::CallText* entry = entry_of(step, plan);
  if (entry == nullptr) return std::nullopt;
  return DimtagCall{EntryPrinter(entry->expression, step, plan).expression().text, entry->returns};
}

}  // namespace dimfuzz::cpp
