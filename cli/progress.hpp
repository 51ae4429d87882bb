// What a person sees of a run while it lasts, and how they end it.
#pragma once

#include <atomic>

#include "run/campaign.hpp"

namespace dimfuzz::cli {

/// After the first Ctrl-C or SIGTERM the run winds up. A second one ends it.
const std::atomic<bool>& catch_interrupts();

/// On a terminal, one line that is rewritten in place. In a log, plain lines that get rarer as the run goes
/// on.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { clear(); }

  void show(const Progress& progress, const std::string& found);
  void clear();

 private:
  bool is_terminal_;
  double next_seconds_;
};

}  // namespace dimfuzz::cli
