#include "targets/history.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "lang/error.hpp"
#include "targets/child_process.hpp"

namespace dimfuzz {
namespace {

namespace fs = std::filesystem;

TEST(PaddedRelease, IsOneNameForBothSpellings) {
  EXPECT_EQ(padded_release("1.20261016.23644"), "1.20261016.023644");
  EXPECT_EQ(padded_release("1.20261016.023644"), "1.20261016.023644");
  EXPECT_EQ(padded_release("1.20261016.0"), "1.20261016.000000");
  EXPECT_EQ(padded_release("2.14.1"), "2.14.1");
}

/// A repository whose first commit is empty. The second has a package at the top, and another in `sub`.
class Checkout : public testing::Test {
 protected:
  Checkout() {
    if (const char* cache = std::getenv("DIMFUZZ_CACHE")) usual_cache_ = cache;
    setenv("DIMFUZZ_CACHE", (folder / "cache").c_str(), 1);
    fs::create_directories(folder / "repository");
    shell(R"(git init -q; commit() { git -c user.name=a -c user.email=a@b commit -q --allow-empty -m m; }
             commit; mkdir -p returnn sub/returnn; echo top >returnn/__init__.py
             echo sub >sub/returnn/__init__.py; git add .; commit
             echo staged >returnn/__init__.py; git add .; echo edited >returnn/__init__.py
             mkdir -p copy ../plain; cp -r returnn copy; cp -r returnn ../plain)");
  }

  ~Checkout() override {
    usual_cache_ ? setenv("DIMFUZZ_CACHE", usual_cache_->c_str(), 1) : unsetenv("DIMFUZZ_CACHE");
    fs::remove_all(folder);
  }

  /// What the script prints, on one line.
  std::string shell(const std::string& script) {
    ChildProcess process({"sh", "-ec", fmt::format("cd \"$0\"; echo $({})", script), folder / "repository"});
    return std::get<std::string>(process.read_line(std::chrono::minutes(1)));
  }

  [[nodiscard]] std::string target(const std::string& path) const {
    return "returnn@" + (folder / path).string();
  }

  const fs::path folder = fs::path(testing::TempDir()) / fmt::format("dimfuzz-history-{}", getpid());

 private:
  std::optional<std::string> usual_cache_;
};

std::string first_word_of_package(const std::string& target) {
  std::string word;
  std::ifstream(target.substr(target.find('@') + 1) + "/returnn/__init__.py") >> word;
  return word;
}

std::string complaint(const std::string& target, const std::string& revision) {
  try {
    return "no complaint, but " + target_at(target, revision, {});
  } catch (const BadInput& error) {
    return error.what();
  }
}

TEST_F(Checkout, GivesARevisionAndStaysAsItWas) {
  const std::string state = "cksum .git/index returnn/*; find . | sort | cksum";
  const std::string before = shell(state);
  EXPECT_EQ(first_word_of_package(target_at(target("repository"), "HEAD", {})), "top");
  EXPECT_EQ(first_word_of_package(target_at(target("repository/sub"), "HEAD", {})), "sub");
  EXPECT_EQ(shell(state), before);
}

TEST_F(Checkout, SaysWhyThereIsNoSuchRevision) {
  for (const std::string& other : {std::string("impl"), std::string("returnn@1.2"), target("plain")})
    EXPECT_TRUE(complaint(other, "HEAD").contains("is no git checkout")) << complaint(other, "HEAD");
  EXPECT_TRUE(complaint(target("repository"), "HEAD~2").contains("shallow clone"));
  EXPECT_TRUE(complaint(target("repository"), "--all").contains("has no commit"));
  EXPECT_TRUE(complaint(target("repository"), "").contains("needs a git revision"));
  EXPECT_TRUE(complaint(target("repository"), "HEAD~").contains("has no returnn/"));
  EXPECT_TRUE(complaint(target("repository/copy"), "HEAD").contains("has no returnn/"));
}

TEST_F(Checkout, HasACommitOnlyIfGitTracksThePackage) {
  const std::string head = shell("git rev-parse HEAD");
  EXPECT_EQ(commit_of(target("repository"), {}), head);
  EXPECT_EQ(commit_of(target("repository/sub"), {}), head);
  EXPECT_EQ(commit_of(target("repository/copy"), {}), "");
  EXPECT_EQ(commit_of(target("plain"), {}), "");
  EXPECT_EQ(commit_of(target("repository"), "no-python"), "");
  EXPECT_EQ(commit_of("impl", {}), "");
}

}  // namespace
}  // namespace dimfuzz
