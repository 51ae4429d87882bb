#include "cli/progress.hpp"

#include <chrono>
#include <csignal>

#include "cli/terminal.hpp"
#include "report/text.hpp"

namespace dimfuzz::cli {
namespace {

constexpr double seconds_between_lines = 10;
/// A script that passes a signal on may have got it at the same time as we did.
constexpr std::chrono::milliseconds echo_time(200);

}  // namespace

const std::atomic<bool>& catch_interrupts() {
  static std::atomic<bool> is_interrupted = false;
  static std::atomic<std::chrono::steady_clock::time_point> first;
  for (const int signal : {SIGINT, SIGTERM}) {
    std::signal(signal, [](int number) {
      const auto now = std::chrono::steady_clock::now();
      if (!is_interrupted.exchange(true)) first = now;
      if (now - first.load() < echo_time) return;
      std::signal(number, SIG_DFL);
      std::raise(number);
    });
  }
  return is_interrupted;
}

ProgressLine::ProgressLine()
    : is_terminal_(is_terminal(stderr)), next_seconds_(is_terminal_ ? 0 : seconds_between_lines) {}

void ProgressLine::show(const Progress& progress, const std::string& found) {
  if (progress.seconds < next_seconds_) return;
  next_seconds_ =
      progress.seconds + (is_terminal_ ? 0.1 : std::max(seconds_between_lines, progress.seconds / 10));
  fmt::print(stderr, "{}{:.0f} s   {}   {} checked   {}{}", is_terminal_ ? "\r" : "", progress.seconds,
             counted(progress.cases, "case"), counted(progress.tally.steps_checked, "step"), found,
             is_terminal_ ? "\x1b[K" : "\n");
}

void ProgressLine::clear() {
  if (!is_terminal_) return;
  std::fputs("\r\x1b[K", stderr);
  next_seconds_ = 0;
}

}  // namespace dimfuzz::cli
