#include "targets/child_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <future>
#include <limits>
#include <optional>
#include <reproc++/reproc.hpp>
#include <system_error>
#include <thread>
#include <utility>

namespace dimfuzz {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr std::size_t max_line_mib = 256;
constexpr std::size_t stderr_tail_bytes = 4096;
constexpr std::size_t pipe_bytes = 65536;

/// Has the kernel kill a process group when this object or our process ends. It is a pipe whose two ends ask
/// for SIGKILL in place of SIGIO: whichever closes first sets off the other. Unlike PR_SET_PDEATHSIG, that
/// reaches grandchildren and does not depend on the thread that started the child.
class Lifeline {
 public:
  explicit Lifeline(pid_t group) {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::system_category(), "pipe");
    for (const int end : ends_) {
      fcntl(end, F_SETOWN, -group);
      fcntl(end, F_SETSIG, SIGKILL);
      fcntl(end, F_SETFL, O_ASYNC);
    }
  }
  Lifeline(const Lifeline&) = delete;
  Lifeline& operator=(const Lifeline&) = delete;
  ~Lifeline() {
    for (const int end : ends_) close(end);
  }

 private:
  std::array<int, 2> ends_{};
};

/// Swallows this thread's SIGPIPE. Ignoring it for the whole process would break `dimfuzz ... | head`.
class NoSigpipe {
 public:
  NoSigpipe() {
    sigemptyset(&sigpipe_);
    sigaddset(&sigpipe_, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &sigpipe_, &before_);
  }
  NoSigpipe(const NoSigpipe&) = delete;
  NoSigpipe& operator=(const NoSigpipe&) = delete;
  ~NoSigpipe() {
    const timespec no_wait{};
    sigtimedwait(&sigpipe_, nullptr, &no_wait);
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

 private:
  sigset_t sigpipe_{};
  sigset_t before_{};
};

/// Returns the id of the child, which leads a new process group. reproc's `start` has no option for that.
pid_t start_in_own_group(reproc::process& process, const std::vector<std::string>& arguments) {
  const reproc::arguments argv(arguments);
  const std::string failure = "cannot run " + arguments.at(0);
  reproc::options options;
  options.redirect.err.type = reproc::redirect::pipe;
  options.nonblocking = true;
  const auto [in_child, error] = process.fork(options);
  if (error) throw std::system_error(error, failure);
  if (in_child) {
    setpgid(0, 0);
    for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_IGN);
    execvp(argv.data()[0], const_cast<char* const*>(argv.data()));
    dprintf(STDERR_FILENO, "%s: %s\n", failure.c_str(), std::strerror(errno));
    _exit(127);
  }
  const pid_t child = process.pid().first;
  setpgid(child, child);  // on both sides, so that the group exists whichever runs first
  return child;
}

/// Starts a child from a thread that lives as long as this object. A worker may ask for PR_SET_PDEATHSIG, and
/// is then killed when the thread that started it ends.
class ParentThread {
 public:
  pid_t start(const std::function<pid_t()>& start_child) {
    std::packaged_task<pid_t()> task(start_child);
    std::future<pid_t> child = task.get_future();
    thread_ = std::jthread([task = std::move(task), released = release_.get_future()] mutable {
      task();
      released.wait();
    });
    return child.get();
  }

 private:
  std::jthread thread_;
  /// Destroyed first, which ends the thread's wait.
  std::promise<void> release_;
};

/// Linux's signals from 1 on. `sigabbrev_np` knows them too, but needs a newer glibc than the wheel may.
constexpr std::array signal_names = {"HUP",  "INT",    "QUIT", "ILL",   "TRAP", "ABRT", "BUS",  "FPE",
                                     "KILL", "USR1",   "SEGV", "USR2",  "PIPE", "ALRM", "TERM", "STKFLT",
                                     "CHLD", "CONT",   "STOP", "TSTP",  "TTIN", "TTOU", "URG",  "XCPU",
                                     "XFSZ", "VTALRM", "PROF", "WINCH", "POLL", "PWR",  "SYS"};

/// Like a shell, reproc adds 128 to the number of a fatal signal.
std::string describe_status(int status) {
  const int signal = status - 128;
  if (signal < 1 || std::cmp_greater(signal, signal_names.size()))
    return fmt::format("exit status {}", status);
  return fmt::format("killed by SIG{}", signal_names[signal - 1]);
}

reproc::milliseconds time_until(Clock::time_point deadline) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
  return reproc::milliseconds(std::clamp<std::int64_t>(left.count(), 0, std::numeric_limits<int>::max()));
}

}  // namespace

class ChildProcess::Running {
 public:
  explicit Running(const std::vector<std::string>& arguments)
      : group_(parent_.start([&] { return start_in_own_group(process_, arguments); })), lifeline_(group_) {}
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running() {
    if (!died_) stop();
  }

  void write_line(std::string_view line) {
    unsent_.append(line).push_back('\n');
    send();
  }

  std::variant<std::string, Died> read_line(std::chrono::milliseconds limit) {
    const auto deadline = Clock::now() + limit;
    bool overdue = false;
    for (std::size_t searched = 0; !died_;) {
      if (const auto end = unread_.find('\n', searched); end != std::string::npos) {
        std::string line = unread_.substr(0, end);
        unread_.erase(0, end + 1);
        return line;
      }
      searched = unread_.size();
      if (unread_.size() > max_line_mib << 20) {
        stop();
        died_ = {false, with_stderr(fmt::format("stopped for a line of over {} MiB", max_line_mib))};
      } else if (!stdout_open_) {
        await_exit();
        died_ = {false, with_stderr(describe_status(stop()) + half_line())};
      } else if (overdue) {
        stop();
        died_ = {true, with_stderr(fmt::format("no answer within {:g} s{}", limit / 1.0s, half_line()))};
      } else {
        // One more look after the deadline, in case it is we who were suspended.
        overdue = Clock::now() >= deadline;
        exchange(deadline);
      }
    }
    return *died_;
  }

  std::string with_stderr(std::string cause) {
    receive_stderr();
    stderr_tail_.erase(stderr_tail_.find_last_not_of(" \n") + 1);
    if (!stderr_tail_.empty()) cause += "\n" + std::exchange(stderr_tail_, {});
    return cause;
  }

  void echo_stderr(bool is_on) {
    receive_stderr();
    echoes_ = is_on;
  }

 private:
  /// Waits until a pipe is ready, and serves those that are.
  void exchange(Clock::time_point deadline) {
    namespace event = reproc::event;
    const int interests = event::out | event::err | (unsent_.empty() ? 0 : event::in);
    const auto [ready, error] = process_.poll(interests, time_until(deadline));
    if (error) return;
    if ((ready & event::in) != 0) send();
    if ((ready & event::err) != 0) receive_stderr();
    if ((ready & event::out) != 0) stdout_open_ = receive(reproc::stream::out, unread_);
  }

  void send() {
    const NoSigpipe guard;
    const auto [count, error] =
        process_.write(reinterpret_cast<const std::uint8_t*>(unsent_.data()), unsent_.size());
    if (!error) unsent_.erase(0, count);
    if (error == std::errc::broken_pipe) unsent_.clear();
  }

  /// False once the stream has ended.
  bool receive(reproc::stream stream, std::string& text) {
    const auto [count, error] = process_.read(stream, buffer_.data(), buffer_.size());
    if (!error) text.append(reinterpret_cast<const char*>(buffer_.data()), count);
    return error != std::errc::broken_pipe;
  }

  void receive_stderr() {
    const std::size_t before = stderr_tail_.size();
    stderr_open_ = receive(reproc::stream::err, stderr_tail_);
    if (echoes_) fmt::print(stderr, "{}", std::string_view(stderr_tail_).substr(before));
    if (stderr_tail_.size() > stderr_tail_bytes)
      stderr_tail_.erase(0, stderr_tail_.size() - stderr_tail_bytes);
  }

  /// A child may close stdout a moment before it exits, and its own status says more than our SIGKILL.
  void await_exit() {
    const auto deadline = Clock::now() + 2s;
    while (stderr_open_ && Clock::now() < deadline) exchange(deadline);
  }

  int stop() {
    kill(-group_, SIGKILL);
    return process_.wait(reproc::infinite).first;
  }

  [[nodiscard]] std::string half_line() const { return unread_.empty() ? "" : " after half a line"; }

  ParentThread parent_;
  reproc::process process_;
  pid_t group_;
  Lifeline lifeline_;
  std::array<std::uint8_t, pipe_bytes> buffer_{};
  std::string unsent_;
  std::string unread_;
  std::string stderr_tail_;
  bool stdout_open_ = true;
  bool stderr_open_ = true;
  bool echoes_ = false;
  std::optional<Died> died_;
};

ChildProcess::ChildProcess(const std::vector<std::string>& arguments)
    : running_(std::make_unique<Running>(arguments)) {}
ChildProcess::ChildProcess(ChildProcess&&) noexcept = default;
ChildProcess& ChildProcess::operator=(ChildProcess&&) noexcept = default;
ChildProcess::~ChildProcess() = default;

void ChildProcess::write_line(std::string_view line) { running_->write_line(line); }

std::variant<std::string, Died> ChildProcess::read_line(std::chrono::milliseconds limit) {
  return running_->read_line(limit);
}

std::string ChildProcess::with_stderr(std::string cause) { return running_->with_stderr(std::move(cause)); }

void ChildProcess::echo_stderr(bool is_on) { running_->echo_stderr(is_on); }

std::filesystem::path this_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

}  // namespace dimfuzz
