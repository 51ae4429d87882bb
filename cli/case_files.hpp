// Users' case files: finding and reading them.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "check/verdict.hpp"

namespace dimfuzz::cli {

/// A file as it is, or the `.case` files below a folder and the folders that it links to, sorted. Throws
/// BadInput if the path does not exist.
std::vector<std::filesystem::path> case_files(const std::filesystem::path& path);

/// Throws BadInput.
void make_folder(const std::filesystem::path& folder);

/// Without their ends, which may be LF, CRLF or CR.
std::vector<std::string> lines_in(const std::filesystem::path& file);

/// A comment of the form `# key: text`, with the key in lower case.
using Note = std::pair<std::string, std::string>;
std::optional<Note> note_in(std::string line);

/// Of several with one key, the first counts.
using Notes = std::map<std::string, std::string>;
Notes notes_of(const std::filesystem::path& file);

/// The signature in the first line of a finding's file, or "".
std::string stored_signature(const std::filesystem::path& file);

struct CaseFile {
  Case program;
  /// An expectation that the reference itself does not meet.
  std::optional<Failure> unmet;

  /// Throws BadInput for a folder, or a file that does not parse or whose steps are invalid.
  explicit CaseFile(const std::filesystem::path& file);
};

}  // namespace dimfuzz::cli
