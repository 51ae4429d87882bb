// Hunts each planted fault in turn, and prints a Markdown table.
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "bench/planted/hunt.hpp"

int main(int argc, char** argv) try {
  using namespace dimfuzz;
  Campaign campaign{.source{.seed = 1, .ops = ops_named()}, .seconds = 60};
  std::string only;
  CLI::App app("Times blind runs against faults that are planted around impl.", "./dev bench planted");
  app.add_option("--time", campaign.seconds, "Seconds for each fault (60)");
  app.add_option("--seed", campaign.source.seed)->capture_default_str();
  app.add_option("--op", only, "Only the faults of this op");
  CLI11_PARSE(app, argc, argv);

  fmt::println("| Op | Fault | Seconds | Also blamed |\n|---|---|---|---|");
  int hunted = 0;
  int caught = 0;
  for (const planted::Fault& fault : planted::all_faults()) {
    if (!only.empty() && fault.op != only) continue;
    const auto [seconds, misblamed] = hunt(fault, campaign);
    fmt::println("| `{}` | {} | {} | {} |", fault.op, fault.description,
                 seconds ? fmt::format("{:.1f}", *seconds) : "missed", fmt::join(misblamed, "; "));
    std::fflush(stdout);
    ++hunted;
    caught += seconds && misblamed.empty() ? 1 : 0;
  }
  fmt::println("\n{} of {} faults were found, and blamed on their op alone.", caught, hunted);
  return hunted > 0 && caught == hunted ? 0 : 1;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 3;
}
