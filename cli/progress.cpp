#include "cli/progress.hpp"

#include <unistd.h>

#include <csignal>

#include "report/text.hpp"

namespace dimfuzz::cli {

const std::atomic<bool>& catch_interrupts() {
  static std::atomic<bool> is_interrupted = false;
  for (const int signal : {SIGINT, SIGTERM}) {
    std::signal(signal, [](int number) {
      is_interrupted = true;
      std::signal(number, SIG_DFL);
    });
  }
  return is_interrupted;
}

ProgressLine::ProgressLine() : is_terminal_(isatty(STDERR_FILENO) != 0) {}

void ProgressLine::show(const Progress& progress) {
  if (!is_terminal_ || progress.seconds < next_seconds_) return;
  next_seconds_ = progress.seconds + 0.1;
  fmt::print(stderr, "\r{:.0f} s   {}   {} checked   {}\x1b[K", progress.seconds,
             counted(progress.cases, "case"), counted(progress.tally.steps_checked, "step"),
             counted(progress.findings, "finding"));
}

void ProgressLine::clear() {
  if (is_terminal_) std::fputs("\r\x1b[K", stderr);
  next_seconds_ = 0;
}

}  // namespace dimfuzz::cli
