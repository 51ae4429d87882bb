#include "cli/case_files.hpp"

#include <algorithm>

#include "harness/check.hpp"
#include "lang/error.hpp"
#include "lang/parse.hpp"

namespace dimfuzz::cli {

namespace fs = std::filesystem;

std::vector<fs::path> case_files(const fs::path& path) try {
  if (!fs::exists(path)) throw BadInput(path.string() + ": no such file or folder");
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
    if (entry.path().extension() == ".case" && !entry.is_directory()) files.push_back(entry);
  }
  std::ranges::sort(files);
  return files;
} catch (const fs::filesystem_error& error) {
  throw BadInput(fmt::format("{}: {}", path.string(), error.code().message()));
}

CaseFile::CaseFile(const fs::path& file) : program(parse_file(file)), unmet(rehearse(program, file)) {}

Judgement judge(Target& target, const CaseFile& file) {
  target.set_up("");
  const Verdict verdict = examine(target, file.program);
  Judgement judgement{verdict.tally, file.unmet};
  if (!verdict.failures.empty() && (!file.unmet || verdict.failures.front().step < file.unmet->step)) {
    judgement.failure = verdict.failures.front();
  }
  if (judgement.failure) judgement.finding = investigate(target, file.program, *judgement.failure);
  for (const std::string& setup : target.capabilities().setups) {
    if (judgement.failure) break;
    target.set_up(setup);
    const std::vector<Failure> failures = examine(target, file.program).failures;
    if (failures.empty()) continue;
    judgement.failure = failures.front();
    judgement.finding = investigate_in(setup, target, file.program, failures.front());
  }
  return judgement;
}

}  // namespace dimfuzz::cli
