// The lines from the harness to a worker.
#include <fmt/format.h>

#include <ranges>
#include <utility>

#include "lang/model.hpp"
#include "lang/schema.hpp"
#include "lang/suggest.hpp"
#include "targets/protocol.hpp"
#include "targets/protocol_json.hpp"

namespace dimfuzz::protocol {
namespace {

Term term_from(const Json& json) {
  if (json.is_null()) return {};
  if (json.is_boolean()) return {json.get<bool>()};
  if (json.is_number_integer()) return {int_from(json)};
  if (json.is_string()) return {json.get<std::string>()};
  if (json.is_array())
    return {list_from(json) | std::views::transform(term_from) | std::ranges::to<Term::List>()};
  if (json.contains("name")) return named(json.at("name"));
  return {float_from(json)};
}

/// Undoes `spell`.
Step step_from(const Json& json) {
  Step step{.results = json.at("results"), .op = json.at("op")};
  const OpSchema* schema = find_schema(step.op);
  if (schema == nullptr) throw Fault(unknown_op(step.op));

  const Json::array_t& args = list_from(json.at("args"));
  auto next = args.begin();
  for (const Parameter& parameter : schema->parameters | std::views::take(schema->positional)) {
    if (next == args.end() && (!parameter.is_rest || parameter.fallback)) break;
    Term term = parameter.is_rest ? term_from(Json::array_t(std::exchange(next, args.end()), args.end()))
                                  : term_from(*next++);
    step.arguments.emplace_back(std::string(parameter.name), std::move(term));
  }
  if (next != args.end()) throw Fault(fmt::format("too many arguments for {}", step.op));

  for (const auto& [parameter, term] : json.at("kwargs").items()) {
    if (schema->find(parameter) == nullptr) throw Fault(fmt::format("{} has no {:?}", step.op, parameter));
    step.set(parameter, term_from(term));
  }
  return step;
}

Json request_json(Hello) {
  Json ops;
  for (const OpSchema& schema : all_schemas()) {
    // A worker that has models lists them unasked.
    if (is_model_statement(schema.name)) continue;
    ops[schema.name] =
        schema.parameters | std::views::transform(&Parameter::name) | std::ranges::to<std::vector>();
  }
  for (const StorageOption& option : jagged_storage().options) ops[option.statement].push_back(option.name);
  return tagged("hello", {{"protocol", version}, {"ops", std::move(ops)}});
}

Json inspection_json(const Inspection& inspection) {
  Json json{{"lines", inspection.lists_lines}, {"verbose", inspection.is_verbose}};
  if (const auto& undo = inspection.undo)
    json["undo"] = {{"base", undo->base_folder}, {"file", undo->line.file}, {"line", undo->line.line}};
  if (const auto& debugging = inspection.debugging) {
    json["debug"] = true;
    if (debugging->stop_before) json["stop_before"] = *debugging->stop_before;
    if (debugging->stop_after) json["stop_after"] = *debugging->stop_after;
  }
  return json;
}

Json request_json(const Run& run) {
  Json json;
  json["observe"] = run.observe == Observe::every_step ? "every_step" : "at_the_end";
  if (!run.setup.empty()) json["setup"] = run.setup;
  if (run.wants_coverage) json["coverage"] = true;
  if (run.watch) json["watch"] = lines_json(*run.watch);
  if (run.inspection) json["inspect"] = inspection_json(*run.inspection);
  json["steps"] = run.program.steps | std::views::transform(step_json) | std::ranges::to<Json::array_t>();
  return tagged("run", std::move(json));
}

Json request_json(Restart) { return tagged("restart", Json::object()); }

Run run_from(const Json& json) {
  const Json& observe = json.at("observe");
  if (observe != "every_step" && observe != "at_the_end") throw Fault("unknown way to observe");
  return {{list_from(json.at("steps")) | std::views::transform(step_from) | std::ranges::to<std::vector>()},
          observe == "every_step" ? Observe::every_step : Observe::at_the_end,
          json.value("setup", ""),
          json.value("coverage", false),
          json.contains("watch") ? std::optional(lines_from(json.at("watch"))) : std::nullopt};
}

}  // namespace

Json term_json(const Term& term) {
  return std::visit(
      Overloaded{[](None) { return Json(); }, [](double value) { return float_json(value); },
                 [](const Name& name) { return tagged("name", name.text); },
                 [](const Term::List& items) {
                   return Json(items | std::views::transform(term_json) | std::ranges::to<Json::array_t>());
                 },
                 [](const auto& value) { return Json(value); }},
      term.value);
}

Json step_json(const Step& step) {
  const Spelling spelling = spell(step);
  Json json;
  json["op"] = step.op;
  json["results"] = step.results;
  Json& args = json["args"] = Json::array();
  for (const Term* term : spelling.positional) args.push_back(term_json(*term));
  Json& kwargs = json["kwargs"] = Json::object();
  for (const Argument* argument : spelling.keywords) kwargs[argument->parameter] = term_json(argument->term);
  return json;
}

std::string encode(const Request& request) {
  return to_line(std::visit([](const auto& message) { return request_json(message); }, request));
}

std::string encode_typed(const std::string& typed) { return to_line(tagged("typed", typed)); }

Request decode_request(std::string_view line) {
  return decode_line(line, [](Tagged message) -> Request {
    if (message.tag == "run") return run_from(message.body);
    if (message.tag == "restart") return Restart{};
    if (message.tag != "hello") throw Fault(fmt::format("unknown request {:?}", message.tag));
    check_version(message.body);
    return Hello{};
  });
}

}  // namespace dimfuzz::protocol
