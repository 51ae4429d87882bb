#include "cli/progress.hpp"

#include <csignal>

#include "cli/terminal.hpp"
#include "report/text.hpp"

namespace dimfuzz::cli {
namespace {

constexpr double seconds_between_lines = 10;

}  // namespace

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

ProgressLine::ProgressLine()
    : is_terminal_(is_terminal(stderr)), next_seconds_(is_terminal_ ? 0 : seconds_between_lines) {}

void ProgressLine::show(const Progress& progress) {
  if (progress.seconds < next_seconds_) return;
  next_seconds_ =
      progress.seconds + (is_terminal_ ? 0.1 : std::max(seconds_between_lines, progress.seconds / 10));
  fmt::print(stderr, "{}{:.0f} s   {}   {} checked   {}{}", is_terminal_ ? "\r" : "", progress.seconds,
             counted(progress.cases, "case"), counted(progress.tally.steps_checked, "step"),
             counted(progress.findings, "finding"), is_terminal_ ? "\x1b[K" : "\n");
}

void ProgressLine::clear() {
  if (!is_terminal_) return;
  std::fputs("\r\x1b[K", stderr);
  next_seconds_ = 0;
}

}  // namespace dimfuzz::cli
