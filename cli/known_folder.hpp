// The folder of `--known`: cases whose comments give a title, where each was seen, and how it failed.
#pragma once

#include "cli/case_files.hpp"
#include "cli/target_options.hpp"
#include "store/summary_json.hpp"

namespace dimfuzz::cli {

/// As `--known`, stands for the findings that come with dimfuzz.
inline constexpr std::string_view shipped_known = "@shipped";

struct KnownFile {
  KnownCase known_case;
  /// An expectation that the reference itself does not meet.
  std::optional<Failure> unmet;
  /// From the record, or else as much as the `seen on` comment says.
  std::optional<Subject> seen_on;
  std::optional<FailureRecord> record;
};

/// The cases that `--known` names for the target, not yet replayed. Throws BadInput, also for a bad file,
/// since a bug that it was to silence would pass for new.
std::vector<KnownFile> read_known(const std::filesystem::path& given, const TargetOptions& target);

/// Takes out the cases that were recorded on eager PyTorch.
std::vector<KnownFile> take_eager_cases(std::vector<KnownFile>& cases);

/// The comments that say where and how a case fails.
std::string record_comments(const FailureRecord& record);
/// Puts them into a file in the place of any earlier ones, and keeps the rest of it.
void write_record(const std::filesystem::path& file, const FailureRecord& record);

}  // namespace dimfuzz::cli
