#include "targets/parent_channel.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <memory>
#include <system_error>

namespace dimfuzz {

ParentChannel::ParentChannel() : out_(fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w")) {
  if (out_ == nullptr) throw std::system_error(errno, std::system_category(), "cannot take over stdout");
  dup2(STDERR_FILENO, STDOUT_FILENO);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
}

ParentChannel::~ParentChannel() { std::fclose(out_); }

std::optional<std::string> ParentChannel::read_line() {
  // std::cin would read a character at a time, as long as it is synchronised with stdio.
  char* text = nullptr;
  std::size_t capacity = 0;
  const auto length = getline(&text, &capacity, stdin);
  const std::unique_ptr<char, decltype(&std::free)> owner(text, &std::free);
  if (length <= 0) return std::nullopt;
  return std::string(text, text[length - 1] == '\n' ? length - 1 : length);
}

void ParentChannel::write_line(std::string_view line) {
  fmt::println(out_, "{}", line);
  std::fflush(out_);
}

}  // namespace dimfuzz
