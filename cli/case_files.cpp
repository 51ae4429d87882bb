#include "cli/case_files.hpp"

#include <fstream>
#include <sstream>

#include "check/check.hpp"
#include "explain/naming.hpp"
#include "lang/error.hpp"
#include "lang/parse.hpp"

namespace dimfuzz::cli {

namespace fs = std::filesystem;

namespace {

std::string lower_case(std::string text) {
  for (char& letter : text) letter = std::tolower(letter, std::locale::classic());
  return text;
}

/// What macOS and Emacs keep beside a file, under nearly its name.
bool is_companion(const fs::path& file) {
  const std::string name = file.filename();
  return name.starts_with("._") || name.starts_with(".#");
}

/// Links may lead to a folder twice, or in a circle.
void collect(const fs::path& folder, std::set<fs::path>& visited, std::vector<fs::path>& files) {
  if (!visited.insert(fs::canonical(folder)).second) return;
  for (const fs::path& entry : std::set<fs::path>(fs::directory_iterator(folder), {})) {
    if (is_companion(entry)) continue;
    std::error_code is_no_folder;
    if (fs::is_directory(entry, is_no_folder)) {
      collect(entry, visited, files);
    } else if (lower_case(entry.extension()) == ".case") {
      files.push_back(entry);
    }
  }
}

}  // namespace

std::vector<fs::path> case_files(const fs::path& path) try {
  if (!fs::exists(path)) throw BadInput(path.string() + ": no such file or folder");
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> files;
  std::set<fs::path> visited;
  collect(path, visited, files);
  return files;
} catch (const fs::filesystem_error& error) {
  throw BadInput(fmt::format("{}: {}", path.string(), error.code().message()));
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw BadInput(fmt::format("cannot use the folder {}: {}", folder.string(), error.message()));
}

std::optional<Note> note_in(std::string line) {
  const auto trimmed = [](std::string text) {
    constexpr const char* blanks = " \t\r";
    text.erase(text.find_last_not_of(blanks) + 1);
    return text.erase(0, text.find_first_not_of(blanks));
  };
  line = trimmed(line.starts_with("\uFEFF") ? line.substr(3) : line);
  const std::size_t colon = line.find(':');
  if (!line.starts_with('#') || colon == std::string::npos) return std::nullopt;
  return Note(lower_case(trimmed(line.substr(1, colon - 1))), trimmed(line.substr(colon + 1)));
}

std::vector<std::string> lines_in(const fs::path& file) {
  std::vector<std::string> lines;
  std::ifstream stream(file, std::ios::binary);
  for (std::string stretch; std::getline(stream, stretch);) {
    if (stretch.empty()) lines.emplace_back();
    std::istringstream parts(stretch);
    for (std::string line; std::getline(parts, line, '\r');) lines.push_back(line);
  }
  return lines;
}

Notes notes_of(const fs::path& file) {
  Notes notes;
  for (const std::string& line : lines_in(file)) {
    if (const std::optional<Note> note = note_in(line)) notes.insert(*note);
  }
  return notes;
}

std::string stored_signature(const fs::path& file) {
  const std::vector<std::string> lines = lines_in(file);
  if (lines.empty() || !lines.front().starts_with("# ")) return "";
  const std::string text = lines.front().substr(2, lines.front().find(" (flaky)") - 2);
  return looks_like_signature(text) ? text : "";
}

CaseFile::CaseFile(const fs::path& file) {
  if (fs::is_directory(file)) throw BadInput(file.string() + ": this is a folder; give one case file");
  program = parse_file(file);
  unmet = check_on_reference(program, file);
}

}  // namespace dimfuzz::cli
