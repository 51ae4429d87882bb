// A child process that we talk to in lines, and that can neither block us nor outlive us.
#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "targets/target.hpp"

namespace dimfuzz {

/// The child and all that it starts are killed with this object, or with our process however that ends.
/// They ignore SIGINT and SIGTERM, which Slurm sends to every process of a job: a child that died of those
/// would look as if it had crashed. Use an object from one thread at a time.
class ChildProcess {
 public:
  /// Looks the program up on PATH. One that cannot be run shows as a death at the first `read_line`.
  explicit ChildProcess(const std::vector<std::string>& arguments);
  ChildProcess(ChildProcess&&) noexcept;
  ChildProcess& operator=(ChildProcess&&) noexcept;
  ~ChildProcess();

  /// Never waits: what the pipe cannot take now is sent during `read_line`. Harmless if the child is gone.
  void write_line(std::string_view line);

  /// The next line of the child's stdout, or else how it ended. Past the limit, the child is killed.
  std::variant<std::string, Died> read_line(std::chrono::milliseconds limit);

  /// `cause`, then the end of what the child has written to stderr since the last call.
  std::string with_stderr(std::string cause);

  /// Whether what the child writes to stderr from now on is also written to ours.
  void echo_stderr(bool is_on);

 private:
  class Running;
  std::unique_ptr<Running> running_;
};

std::filesystem::path this_program();

}  // namespace dimfuzz
