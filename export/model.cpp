#include "export/model.hpp"

#include <fmt/ranges.h>

#include "edit/edit.hpp"
#include "lang/model.hpp"
#include "lang/print.hpp"
#include "targets/protocol_json.hpp"

namespace dimfuzz {
namespace {

/// A JSON string is a Python string too.
std::string quoted(const std::string& text) {
  return protocol::Json(text).dump(-1, ' ', false, protocol::Json::error_handler_t::replace);
}

std::string check_of(const Case& program, const Step& call) {
  std::vector arguments{fmt::format("models[{}]", quoted(model_name(call)))};
  for (const Term& name : call["inputs"].items()) {
    Step input = program.steps[definition_of(program, name.as<Name>().text)];
    input.results.clear();
    arguments.push_back("dimfuzz." + print(input));
  }
  if (call["gradient"].as<bool>()) arguments.emplace_back("gradient=True");
  return fmt::format("    dimfuzz.check({})\n", fmt::join(arguments, ", "));
}

}  // namespace

std::string write_model_test(const std::string& name, const std::vector<std::string>& description,
                             const Case& program, const std::string& target) {
  const std::string paragraphs = fmt::to_string(fmt::join(description, "\n\n"));
  std::string text = fmt::format(
      "import dimfuzz\n\n\ndef test_{}():\n    \"\"{}\"\"\n    models = dimfuzz.load({}, near=__file__)\n",
      name, quoted(paragraphs), quoted(target));
  for (const Step& step : program.steps) {
    if (step.op == "model") text += check_of(program, step);
  }
  return text;
}

}  // namespace dimfuzz
