// `dimfuzz ops`.
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/models.hpp"
#include "cli/workers.hpp"
#include "generate/generate.hpp"
#include "lang/print.hpp"
#include "targets/open.hpp"

namespace dimfuzz::cli {
namespace {

/// docs/manual/ops.md.
void print_tables() {
  fmt::println(
      "# The ops\n\n`dimfuzz ops --markdown` writes this page. Each heading leads to the rules of its ops.");
  std::string_view family;
  for (const OpSchema* op : ops_named()) {
    if (std::exchange(family, op->family) != op->family)
      fmt::println("\n## [{0}](ops/{0}.md)\n\n| Op | Gradient |\n|---|---|", family);
    fmt::println("| `{}` | {} |", print(*op), op->has_gradient ? "yes" : "no");
  }
}

}  // namespace

ExitStatus ops(const TargetOptions& target_options, const OpsOptions& options) {
  if (options.markdown) {
    print_tables();
    return clean;
  }
  const bool json = options.json;
  const Capabilities target = start_worker(target_options.worker())->capabilities();
  if (!target.models.empty()) {
    list_models(target.models, json);
    return clean;
  }
  const std::string library = display_name(subject_of(target_options, target));
  std::string_view family;
  for (const OpSchema* op : ops_named()) {
    const auto offered = target.ops.find(op->name);
    const bool is_supported = offered != target.ops.end();
    std::vector<std::string> lacking;
    for (const Parameter& parameter : op->parameters) {
      const std::string name(parameter.name);
      if (is_supported && !offered->second.contains(name)) lacking.push_back(name);
    }
    const bool has_gradient = is_supported && op->has_gradient && target.ops.contains("gradient");
    if (json) {
      const nlohmann::ordered_json line{{"op", op->name},           {"family", op->family},
                                        {"signature", print(*op)},  {"supported", is_supported},
                                        {"gradient", has_gradient}, {"lacks", lacking}};
      fmt::println("{}", line.dump());
      continue;
    }
    if (std::exchange(family, op->family) != op->family) fmt::println("{}", family);
    fmt::println("  {:<11} {}",
                 has_gradient   ? "gradient"
                 : is_supported ? "values"
                                : "unsupported",
                 print(*op));
    if (!lacking.empty())
      fmt::println("              {}{} lacks {}", target.knows_all_ops ? "" : "the adapter for ", library,
                   fmt::join(lacking, ", "));
  }
  if (target.uncovered.empty()) return clean;
  if (json) {
    fmt::println("{}", nlohmann::json{{"uncovered", target.uncovered}}.dump());
  } else {
    fmt::println("\nPublic functions of {} that dimfuzz does not cover:\n  {}", library,
                 fmt::join(target.uncovered, "\n  "));
  }
  return clean;
}

}  // namespace dimfuzz::cli
