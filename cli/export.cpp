// `dimfuzz export`.
#include "cli/case_files.hpp"
#include "cli/commands.hpp"
#include "export/gtest.hpp"
#include "export/pytest.hpp"
#include "harness/store.hpp"
#include "lang/error.hpp"
#include "report/bug_report.hpp"
#include "report/text.hpp"

namespace dimfuzz::cli {
namespace {

namespace fs = std::filesystem;

class Exporter {
 public:
  Exporter(const TargetOptions& target, const std::string& format)
      : options_(target), format_(format), is_impl_(target.name == "impl") {
    if (format == "gtest" && !is_impl_) throw BadInput("--to gtest is for --target impl; use --to pytest");
    if (format == "pytest" && is_impl_) throw BadInput("--to pytest is for Python targets; use --to gtest");
  }

  [[nodiscard]] std::string file_name(const std::string& name) const {
    return format_ == "pytest" ? "test_" + name + ".py" : name + (format_ == "gtest" ? "_test.cpp" : ".md");
  }

  [[nodiscard]] bool has_started() const { return target_ != nullptr; }

  /// Nothing, and the reason on stderr, for a case that has nothing to export.
  std::optional<std::string> text_of(const fs::path& path) {
    const CaseFile file(path);
    start();
    const bool is_report = format_ == "markdown";
    const Judgement judgement = is_report ? judge(*target_, file) : judge_unshrunk(*target_, file);
    const std::string reason = judgement.skip_reason();
    if (!judgement.failure && (is_report || judgement.tally.is_empty())) {
      fmt::println(stderr, "dimfuzz: {} {} on {}, so there is nothing to export{}", path.string(),
                   reason.empty() ? "passes" : "is skipped", options_.name,
                   reason.empty() ? "" : ": " + reason);
      return std::nullopt;
    }
    if (is_report) return report_of(path, judgement);
    if (!judgement.skipped_steps.empty())
      fmt::println(stderr, "dimfuzz: {}: the test leaves out what the target skips: {}", path.string(),
                   reason);
    return test_of(path, file.program, {judgement.failure, judgement.setup, judgement.skipped_steps}).code;
  }

 private:
  /// For the first good file, so that a bad one is refused at once.
  void start() {
    if (target_) return;
    const WorkerCommand command = options_.worker();
    target_ = start_worker(command);
    pytest_.emplace(command);
  }

  Snippet test_of(const fs::path& path, const Case& program, const Fared& fared) {
    const TestPlan plan = plan_test(path.stem(), program, fared);
    return is_impl_ ? Snippet{"cpp", write_gtest(plan)} : Snippet{"python", pytest_->write(plan)};
  }

  std::string report_of(const fs::path& path, const Judgement& judgement) {
    const Finding& finding = judgement.finding.value();
    const Snippet test = test_of(path, finding.program, {finding.failure, judgement.setup});
    // The reader has neither our paths nor our interpreter.
    const std::string& name = options_.name;
    const bool is_checkout = fs::is_directory(name.substr(name.find('@') + 1)) && name.contains('@');
    const std::string target = is_checkout ? name.substr(0, name.find('@')) + "@." : name;
    return bug_report(finding, target_->capabilities(), test,
                      shell_line({"dimfuzz", "replay", "--target", target, "bug.case"}));
  }

  const TargetOptions& options_;
  const std::string& format_;
  bool is_impl_;
  std::unique_ptr<Target> target_;
  std::optional<PytestWriter> pytest_;
};

ExitStatus export_all(Exporter& exporter, const std::vector<fs::path>& paths, const fs::path& out) {
  std::vector<fs::path> files;
  for (const fs::path& path : paths) files.append_range(case_files(path));
  if (files.empty()) throw BadInput("there is no .case file to export");
  make_folder(out);
  std::set<std::string> names;
  std::int64_t written = 0;
  ExitStatus status = clean;
  for (const fs::path& file : files) {
    std::string name = identifier_for(file.stem());
    while (!names.insert(name).second) name += '_';
    try {
      const std::optional<std::string> text = exporter.text_of(file);
      if (text) write_whole(out / exporter.file_name(name), *text);
      written += text ? 1 : 0;
    } catch (const BadInput& error) {
      fmt::println(stderr, "dimfuzz: {}", error.what());
      status = bad_input;
    } catch (const TargetError& error) {
      if (!exporter.has_started()) throw;
      fmt::println(stderr, "dimfuzz: {}: {}", file.string(), error.what());
      if (status == clean) status = unchecked;
    }
  }
  fmt::println("Wrote {} into {}.", counted(written, "file"), out.string());
  return status == clean && written == 0 ? unchecked : status;
}

}  // namespace

ExitStatus export_cases(const TargetOptions& target, const ExportOptions& options) {
  Exporter exporter(target, options.to);
  if (options.out) return export_all(exporter, options.paths, *options.out);
  if (options.paths.size() > 1 || fs::is_directory(options.paths.front()))
    throw BadInput("export prints one case file; give --out DIR for more");
  const std::optional<std::string> text = exporter.text_of(options.paths.front());
  fmt::print("{}", text.value_or(""));
  return text ? clean : unchecked;
}

}  // namespace dimfuzz::cli
