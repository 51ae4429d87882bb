// The lines from a worker to the harness.
#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "lang/error.hpp"
#include "targets/protocol.hpp"
#include "targets/protocol_json.hpp"
#include "targets/protocol_model.hpp"
#include "targets/protocol_storage.hpp"

namespace dimfuzz::protocol {
namespace {

using Result = decltype(Returned::results)::value_type;
using Sizes = decltype(DimReport::sizes);

template <class Items, class Encode>
Json list_json(const Items& items, Encode encode_item) {
  return items | std::views::transform(encode_item) | std::ranges::to<Json::array_t>();
}

template <class Decode>
auto each_from(const Json& list, Decode decode_item) {
  return list_from(list) | std::views::transform(decode_item) | std::ranges::to<std::vector>();
}

Json tensor_json(const RawTensor& tensor) {
  Json json;
  json["dims"] = tensor.dims;
  json["shape"] = tensor.shape;
  json["dtype"] = tensor.dtype;
  if (tensor.sparse_dim) json["sparse_dim"] = *tensor.sparse_dim;
  if (tensor.feature_dim) json["feature_dim"] = *tensor.feature_dim;
  std::visit(
      Overloaded{[&](const std::vector<std::int64_t>& ints) { json["ints"] = ints; },
                 [&](const std::vector<double>& floats) { json["floats"] = list_json(floats, float_json); }},
      tensor.data);
  return tagged("tensor", std::move(json));
}

Json exception_json(const Exception& error) {
  Json json{{"type", error.type},
            {"function", error.function},
            {"message", error.message},
            {"caller", error.caller}};
  for (const Place& frame : error.traceback)
    json["traceback"].push_back({frame.file, frame.line, frame.function});
  return tagged("raised", std::move(json));
}

Json died_json(const Died& died) {
  return tagged("died", {{"timed_out", died.timed_out}, {"message", died.message}});
}

Json result_json(const Result& result) {
  if (const auto* tensor = std::get_if<RawTensor>(&result)) return tensor_json(*tensor);
  if (const auto* dim = std::get_if<DimId>(&result)) return tagged("dim", *dim);
  if (std::holds_alternative<Opaque>(result)) return tagged("opaque", Json::object());
  return nullptr;
}

Json outcome_json(const Outcome& outcome) {
  if (const auto* returned = std::get_if<Returned>(&outcome)) {
    Json json;
    json["results"] = list_json(returned->results, result_json);
    if (!returned->changed_inputs.empty()) json["changed_inputs"] = returned->changed_inputs;
    return tagged("returned", std::move(json));
  }
  if (const auto* error = std::get_if<Exception>(&outcome)) return exception_json(*error);
  if (const auto* unsupported = std::get_if<Unsupported>(&outcome))
    return tagged("unsupported", unsupported->reason);
  if (const auto* died = std::get_if<Died>(&outcome)) return died_json(*died);
  return nullptr;
}

Json dim_json(const DimReport& dim) {
  Json json = Json::object();
  if (dim.equals) json["equals"] = *dim.equals;
  if (dim.largest) json["largest"] = *dim.largest;
  if (dim.has_capacity) json["has_capacity"] = true;
  if (const auto* size = std::get_if<std::int64_t>(&dim.sizes)) json["sizes"] = *size;
  if (const auto* sizes = std::get_if<RawTensor>(&dim.sizes)) json["sizes"] = tensor_json(*sizes);
  if (const auto* error = std::get_if<Exception>(&dim.sizes)) json["sizes"] = exception_json(*error);
  return json;
}

Json refusal_json(const Refusal& refusal) {
  Json json{
      {"op", refusal.op}, {"type", refusal.type}, {"message", refusal.message}, {"reason", refusal.reason}};
  if (!refusal.option.empty()) json["option"] = refusal.option;
  return json;
}

Json reply_json(const Welcome& welcome) {
  const Capabilities& capabilities = welcome.capabilities;
  return tagged("welcome", {{"protocol", version},
                            {"library", capabilities.library},
                            {"version", capabilities.version},
                            {"ops", capabilities.ops},
                            {"refusals", list_json(capabilities.refusals, refusal_json)},
                            {"uncovered", capabilities.uncovered},
                            {"jagged", capabilities.is_jagged},
                            {"storage", storage_json(capabilities.storage)},
                            {"setups", capabilities.setups},
                            {"torch", capabilities.torch_version},
                            {"source_folder", capabilities.source_folder},
                            {"source_digest", capabilities.source_digest},
                            {"can_watch", capabilities.can_watch},
                            {"knows_all_ops", capabilities.knows_all_ops},
                            {"forks", welcome.forks}});
}

Json reply_json(const Trace& trace) {
  Json json;
  json["steps"] = list_json(trace.steps, outcome_json);
  json["dims"] = list_json(trace.dims, dim_json);
  if (!trace.coverage.empty()) json["coverage"] = trace.coverage;
  for (const auto& [step, lines] : trace.reached)
    json["reached"].push_back({{"step", step}, {"lines", lines}});
  if (trace.needs_restart) json["restart"] = true;
  if (trace.autocast) json["autocast"] = name_of(*trace.autocast);
  return tagged("trace", std::move(json));
}

Json reply_json(Progress progress) { return tagged("step", progress.step); }
Json reply_json(const Died& died) { return died_json(died); }
Json reply_json(Ready) { return tagged("ready", Json::object()); }

/// The value of a key that may be null or left out.
const Json* given(const Json& object, std::string_view key) {
  if (!object.is_object()) throw Fault("expected an object");
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

Exception exception_from(const Json& json) {
  return {json.at("type"), json.at("function"), json.at("message"), json.value("caller", ""),
          each_from(json.value("traceback", Json::array()), place_from)};
}

Died died_from(const Json& json) { return {json.value("timed_out", false), json.at("message")}; }

Refusal refusal_from(const Json& json) {
  return {json.at("op"), json.at("type"), json.at("message"), json.at("reason"), json.value("option", "")};
}

Welcome welcome_from(const Json& json) {
  check_version(json);
  return {
      {json.at("library"), json.at("version"), json.at("ops"), each_from(json.at("refusals"), refusal_from),
       json.value("uncovered", std::vector<std::string>{}), json.value("jagged", false),
       json.value("setups", std::vector<std::string>{}), json.value("torch", ""),
       json.value("source_folder", ""), json.value("source_digest", ""), json.value("can_watch", false),
       json.value("can_inspect", false), json.value("knows_all_ops", false),
       storage_from(json.value("storage", Json::object())), models_from(json.value("models", Json::array()))},
      json.value("forks", false)};
}

std::uint32_t line_index_from(const Json& json) {
  const std::int64_t index = count_from(json);
  if (!std::in_range<std::uint32_t>(index)) throw Fault(fmt::format("{} is no index of a line", index));
  return static_cast<std::uint32_t>(index);
}

RanFunction function_from(const Json& json) {
  return {json.at("file"), json.at("function"), count_from(json.at("depth")),
          each_from(json.at("lines"), count_from)};
}

/// From a list of `{"step": INDEX, key: [ITEM, ...]}`.
template <class Decode>
auto by_step(const Json& json, std::size_t steps, const char* key, Decode decode_item) {
  std::map<std::size_t, std::vector<std::invoke_result_t<Decode, const Json&>>> items;
  for (const Json& entry : list_from(json)) {
    const auto step = static_cast<std::size_t>(count_from(entry.at("step")));
    if (step >= steps) throw Fault(fmt::format("step {} is not among the {} reported", step, steps));
    for (const Json& item : list_from(entry.at(key))) items[step].push_back(decode_item(item));
  }
  return items;
}

class TraceReader {
 public:
  explicit TraceReader(const Json& json) : json_(json), dims_(list_from(json.at("dims"))) {}

  [[nodiscard]] Trace read() const {
    Trace trace{.steps = each_from(json_.at("steps"), [this](const Json& step) { return outcome(step); })};
    for (const Json& json : dims_) {
      const auto equals = optional_id(json, "equals");
      if (equals && *equals >= std::ssize(trace.dims)) {
        throw Fault(fmt::format("dim {} equals dim {}, which is not earlier", trace.dims.size(), *equals));
      }
      trace.dims.emplace_back(equals, sizes(given(json, "sizes")));
      if (const Json* largest = given(json, "largest")) trace.dims.back().largest = int_from(*largest);
      trace.dims.back().has_capacity = json.value("has_capacity", false);
    }
    if (const Json* coverage = given(json_, "coverage")) coverage->get_to(trace.coverage);
    if (const Json* reached = given(json_, "reached"))
      trace.reached = by_step(*reached, trace.steps.size(), "lines", line_index_from);
    if (const Json* ran = given(json_, "ran"))
      trace.ran = by_step(*ran, trace.steps.size(), "functions", function_from);
    if (const Json* undone = given(json_, "undone"))
      trace.undone.emplace(count_from(undone->at(0)), count_from(undone->at(1)));
    trace.needs_restart = json_.value("restart", false);
    if (const Json* autocast = given(json_, "autocast")) {
      trace.autocast = dtype_named(autocast->get<std::string>());
      if (!trace.autocast || !is_half(*trace.autocast))
        throw Fault(R"(autocast must be "float16" or "bfloat16")");
    }
    return trace;
  }

 private:
  [[nodiscard]] DimId id(const Json& json) const {
    const std::int64_t number = int_from(json);
    if (number < 0 || number >= std::ssize(dims_)) {
      throw Fault(fmt::format("dim {} is not among the {} reported", number, dims_.size()));
    }
    return static_cast<DimId>(number);
  }

  [[nodiscard]] std::optional<DimId> optional_id(const Json& object, std::string_view key) const {
    const Json* json = given(object, key);
    return json != nullptr ? std::optional(id(*json)) : std::nullopt;
  }

  [[nodiscard]] RawTensor tensor(const Json& json) const {
    RawTensor raw{.dims = each_from(json.at("dims"), [this](const Json& dim) { return id(dim); }),
                  .shape = each_from(json.at("shape"), count_from),
                  .dtype = json.at("dtype"),
                  .sparse_dim = optional_id(json, "sparse_dim"),
                  .feature_dim = optional_id(json, "feature_dim")};
    if (const Json* floats = given(json, "floats")) {
      raw.data = each_from(*floats, float_from);
    } else {
      raw.data = each_from(json.at("ints"), int_from);
    }
    const std::size_t count = std::visit(std::ranges::size, raw.data);
    if (std::ranges::fold_left(raw.shape, 1.0, std::multiplies()) != static_cast<double>(count))
      throw Fault(fmt::format("{} elements do not fill a tensor's shape", count));
    return raw;
  }

  [[nodiscard]] Sizes sizes(const Json* json) const {
    if (json == nullptr) return {};
    if (json->is_number()) return int_from(*json);
    const auto [tag, body] = untag(*json);
    if (tag == "tensor") return tensor(body);
    if (tag == "raised") return exception_from(body);
    throw Fault(fmt::format("unknown kind of sizes {:?}", tag));
  }

  [[nodiscard]] Result result(const Json& json) const {
    if (json.is_null()) return {};
    const auto [tag, body] = untag(json);
    if (tag == "tensor") return tensor(body);
    if (tag == "dim") return id(body);
    if (tag == "opaque") return Opaque{};
    throw Fault(fmt::format("unknown kind of result {:?}", tag));
  }

  [[nodiscard]] Outcome outcome(const Json& json) const {
    if (json.is_null()) return NotRun{};
    const auto [tag, body] = untag(json);
    if (tag == "raised") return exception_from(body);
    if (tag == "unsupported") return Unsupported{body};
    if (tag == "died") return died_from(body);
    if (tag != "returned") throw Fault(fmt::format("unknown outcome {:?}", tag));
    Returned returned{.results =
                          each_from(body.at("results"), [this](const Json& item) { return result(item); })};
    if (const Json* changed = given(body, "changed_inputs")) changed->get_to(returned.changed_inputs);
    if (const Json* check = given(body, "model_check")) returned.model_check = model_check_from(*check);
    return returned;
  }

  const Json& json_;
  const Json::array_t& dims_;
};

}  // namespace

std::string encode(const Reply& reply) {
  return to_line(std::visit([](const auto& message) { return reply_json(message); }, reply));
}

std::optional<std::string> decode_prompt(std::string_view line) {
  return decode_line(line, [](Tagged message) {
    return message.tag == "prompt" ? std::optional(message.body.get<std::string>()) : std::nullopt;
  });
}

Reply decode_reply(std::string_view line) {
  return decode_line(line, [](Tagged message) -> Reply {
    if (message.tag == "step") return Progress{static_cast<std::size_t>(count_from(message.body))};
    if (message.tag == "trace") return TraceReader(message.body).read();
    if (message.tag == "welcome") return welcome_from(message.body);
    if (message.tag == "died") return died_from(message.body);
    if (message.tag == "ready") return Ready{};
    if (message.tag == "error") throw TargetError(message.body.get<std::string>());
    if (message.tag == "bad_input") throw BadInput(message.body.get<std::string>());
    throw Fault(fmt::format("unknown reply {:?}", message.tag));
  });
}

}  // namespace dimfuzz::protocol
