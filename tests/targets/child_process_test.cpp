#include "targets/child_process.hpp"

#include <gtest/gtest.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

namespace dimfuzz {
namespace {

using namespace std::chrono_literals;

constexpr auto patience = 60s;
constexpr const char* names_a_grandchild = "sleep 600 & echo $!; wait";

ChildProcess shell(const std::string& script) { return ChildProcess({"sh", "-c", script}); }
std::string line_of(ChildProcess& child) { return std::get<std::string>(child.read_line(patience)); }
Died death_of(ChildProcess child) { return std::get<Died>(child.read_line(patience)); }

bool ends(pid_t process) {
  constexpr long pidfd_open_call = 434;  // newer than the kernel headers that we build with
  pollfd exit{.fd = static_cast<int>(syscall(pidfd_open_call, process, 0)), .events = POLLIN};
  if (exit.fd < 0) return errno == ESRCH;
  const bool ended = poll(&exit, 1, patience / 1ms) == 1;
  close(exit.fd);
  return ended;
}

TEST(ChildProcess, EchoesLinesLongerThanAPipeOnSeveralThreads) {
  std::vector<std::jthread> threads;
  for (const char letter : {'a', 'b', 'c', 'd'}) {
    threads.emplace_back([letter] {
      ChildProcess child({"cat"});
      const std::string line(1 << 20, letter);
      child.write_line(line);
      child.write_line("short");
      EXPECT_TRUE(line_of(child) == line);
      EXPECT_EQ(line_of(child), "short");
    });
  }
}

TEST(ChildProcess, SaysHowItEnded) {
  EXPECT_EQ(death_of(shell("echo why >&2; exit 3")).message, "exit status 3\nwhy");
  EXPECT_EQ(death_of(shell("printf half; kill -HUP $$")).message, "killed by SIGHUP after half a line");
  EXPECT_EQ(death_of(shell("kill -TERM $$; kill -INT $$; exit 3")).message, "exit status 3");
  EXPECT_EQ(death_of(ChildProcess({"no-such-program"})).message,
            "exit status 127\ncannot run no-such-program: No such file or directory");
}

TEST(ChildProcess, KeepsOnlyTheEndOfAFloodedStderr) {
  const std::string message = death_of(shell("seq 500000 >&2")).message;
  EXPECT_TRUE(message.ends_with("\n500000"));
  EXPECT_LT(message.size(), 5000);
}

TEST(ChildProcess, SurvivesWritingToAClosedPipe) {
  ChildProcess child = shell("exec <&-; echo closed");
  ASSERT_EQ(line_of(child), "closed");
  child.write_line("anyone there?");
  EXPECT_EQ(death_of(std::move(child)).message, "exit status 0");
}

TEST(ChildProcess, ATimeoutKillsGrandchildrenToo) {
  ChildProcess child = shell(names_a_grandchild);
  const pid_t grandchild = std::stoi(line_of(child));
  child.write_line(std::string(1 << 20, 'x'));
  EXPECT_TRUE(std::get<Died>(child.read_line(10ms)).timed_out);
  EXPECT_TRUE(ends(grandchild));
}

TEST(ChildProcess, GrandchildrenEndWhenTheOwnerIsKilled) {
  std::array<int, 2> report{};
  ASSERT_EQ(pipe(report.data()), 0);
  const pid_t owner = fork();
  if (owner == 0) {
    ChildProcess child = shell(names_a_grandchild);
    const pid_t grandchild = std::stoi(line_of(child));
    std::ignore = write(report[1], &grandchild, sizeof grandchild);
    raise(SIGKILL);
  }
  close(report[1]);
  pid_t grandchild = 0;
  ASSERT_EQ(read(report[0], &grandchild, sizeof grandchild), sizeof grandchild);
  close(report[0]);
  waitpid(owner, nullptr, 0);
  EXPECT_TRUE(ends(grandchild));
}

}  // namespace
}  // namespace dimfuzz
