#include "cli/known.hpp"

#include <future>

#include "cli/case_files.hpp"
#include "lang/error.hpp"
#include "targets/installation.hpp"

namespace dimfuzz::cli {
namespace {

void replay(Witness& witness, Target& target) {
  const Judgement judgement = judge(target, CaseFile(witness.file));
  witness.finding = judgement.finding;
  if (judgement.finding) witness.program = judgement.finding->program;
  witness.status = judgement.finding                 ? Witness::Status::failing
                   : judgement.skip_reason().empty() ? Witness::Status::fixed
                                                     : Witness::Status::skipped;
}

}  // namespace

std::filesystem::path known_path(const std::filesystem::path& given, const std::string& target) {
  if (given != shipped_known) return given;
  const std::filesystem::path folder = known_folder() / target.substr(0, target.find('@'));
  if (!is_directory(folder)) throw BadInput("known findings come only for returnn and torch-nested");
  return folder;
}

std::vector<Witness> read_witnesses(const std::filesystem::path& folder) {
  std::vector<Witness> witnesses;
  for (const std::filesystem::path& file : case_files(folder)) {
    Notes notes = notes_of(file);
    notes.emplace("title", file.stem());
    witnesses.emplace_back(file, notes["title"], notes["link"], notes["reason"], CaseFile(file).program);
  }
  return witnesses;
}

void replay_witnesses(std::vector<Witness>& witnesses, const Campaign& campaign,
                      const std::atomic<bool>& is_stopped) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    const std::unique_ptr<Target> target = campaign.start_target();
    for (std::size_t index = next++; index < witnesses.size(); index = next++) {
      if (is_stopped) throw TargetError("interrupted while replaying the known cases, so nothing was fuzzed");
      replay(witnesses[index], *target);
    }
  };
  std::vector<std::future<void>> jobs(std::min(campaign.jobs, std::ssize(witnesses)));
  for (std::future<void>& job : jobs) job = std::async(std::launch::async, work);
  for (std::future<void>& job : jobs) job.get();
}

}  // namespace dimfuzz::cli
