// For tests: `impl` with a fault planted around it.
#pragma once

#include <functional>
#include <memory>
#include <ranges>
#include <string>

#include "targets/impl/impl_target.hpp"

namespace dimfuzz {

class FaultyTarget final : public Target {
 public:
  /// Changes a step before `impl` sees it.
  std::function<void(Step&)> rewrite = [](Step&) {};
  /// Changes what `impl` reports for the step at an index.
  std::function<void(const Case&, std::size_t, Trace&)> tamper = [](auto&&...) {};
  std::function<void()> on_restart = [] {};
  std::unique_ptr<Target> impl = make_impl_target();
  Capabilities offered = impl->capabilities();
  std::string setup;

  [[nodiscard]] const Capabilities& capabilities() const override { return offered; }
  void restart() override { on_restart(); }
  void set_up(const std::string& other) override { setup = other; }

  Trace run(const Case& program, Observe observe) override {
    Case rewritten = program;
    for (Step& step : rewritten.steps) rewrite(step);
    Trace trace = impl->run(rewritten, observe);
    for (std::size_t index = 0; index < program.steps.size(); ++index) tamper(program, index, trace);
    return trace;
  }

  /// Changes the first result of each call of an op.
  void tamper_with(const std::string& op, const std::function<void(RawTensor&)>& change) {
    tamper = [=](const Case& program, std::size_t index, Trace& trace) {
      auto* returned = std::get_if<Returned>(&trace.steps[index]);
      if (program.steps[index].op != op || returned == nullptr) return;
      if (auto* tensor = std::get_if<RawTensor>(&returned->results.front())) change(*tensor);
    };
  }

  /// Replaces the outcome of each call of an op for which `happens` holds.
  void answer(
      const std::string& op, const Outcome& outcome,
      const std::function<bool(const Case&)>& happens = [](const Case&) { return true; }) {
    tamper = [=](const Case& program, std::size_t index, Trace& trace) {
      if (program.steps[index].op == op && happens(program)) trace.steps[index] = outcome;
    };
  }

  void skip_mask_in(const std::string& op) {
    rewrite = [op](Step& step) {
      if (step.op == op) step.set("use_mask", {false});
    };
  }
};

}  // namespace dimfuzz
