// pytest files. Only its adapter knows how a library spells a step, so a worker writes them.
#pragma once

#include "export/plan.hpp"
#include "targets/child_process.hpp"
#include "targets/open.hpp"

namespace dimfuzz {

class PytestWriter {
 public:
  explicit PytestWriter(WorkerCommand command) : command_(std::move(command)) {}

  /// Throws TargetError.
  std::string write(const TestPlan& plan);

 private:
  WorkerCommand command_;
  /// Started on first use.
  std::optional<ChildProcess> worker_;
};

}  // namespace dimfuzz
