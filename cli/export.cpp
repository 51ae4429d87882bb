// `dimfuzz export`.
#include <algorithm>
#include <fstream>
#include <ranges>
#include <sstream>

#include "check/check.hpp"
#include "cli/commands.hpp"
#include "cli/judgement.hpp"
#include "cli/workers.hpp"
#include "export/checksum.hpp"
#include "export/gtest.hpp"
#include "export/model.hpp"
#include "export/pytest.hpp"
#include "export/telling_values.hpp"
#include "export/test_name.hpp"
#include "lang/error.hpp"
#include "lang/model.hpp"
#include "report/bug_report.hpp"
#include "report/headline.hpp"
#include "report/text.hpp"
#include "store/store.hpp"

namespace dimfuzz::cli {
namespace {

namespace fs = std::filesystem;

/// How the files of one `--to` are named, and how they write a comment.
struct Format {
  std::string_view prefix;
  std::string_view suffix;
  std::string_view comment_open;
  std::string_view comment_close;
};

Format format_of(const std::string& to) {
  if (to == "pytest") return {"test_", ".py", "\n\n# ", ""};
  if (to == "gtest") return {"", "_test.cpp", "\n// ", ""};
  return {"", ".md", "\n<!-- ", " -->"};
}

struct Source {
  fs::path path;
  CaseFile file{path};
  Notes notes = notes_of(path);
  std::string name = test_name(path.stem(), file.program);

  [[nodiscard]] std::string note(const std::string& key) const {
    return notes.contains(key) ? notes.at(key) : "";
  }

  /// Whether the word is in the signature or the record, which say how the case failed where it was found.
  [[nodiscard]] bool was_found_with(std::string_view word) const {
    return std::ranges::any_of(notes, [&](const auto& note) {
      const auto& [key, text] = note;
      return key != "title" && key != "reason" && key != "link" && text.contains(word);
    });
  }
};

std::vector<std::string> description_of(const Source& source, const std::optional<Failure>& failure) {
  std::string title = source.note("title");
  if (title.empty() && failure) title = "Regression test: " + headline(*failure);
  if (const std::string op = main_op(source.file.program); title.empty())
    title = fmt::format("Checks the results of {}.", op.empty() ? "making tensors and dims" : op);
  std::vector paragraphs{title, source.note("reason"), source.note("link")};
  std::erase(paragraphs, "");
  return paragraphs;
}

class Exporter {
 public:
  Exporter(const TargetOptions& target, const std::string& format)
      : options_(target),
        format_(format_of(format)),
        is_report_(format == "markdown"),
        is_impl_(target.name == "impl") {
    if (format == "gtest" && !is_impl_) throw BadInput("--to gtest is for --target impl; use --to pytest");
    if (format == "pytest" && is_impl_) throw BadInput("--to pytest is for Python targets; use --to gtest");
  }

  [[nodiscard]] bool has_started() const { return target_ != nullptr; }

  /// Nothing, and the reason on stderr, for a case that has nothing to export.
  std::optional<std::string> text_of(const Source& source) {
    start();
    const Judgement judgement =
        is_report_ ? judge(*target_, source.file) : judge_unshrunk(*target_, source.file);
    const std::string reason = judgement.skip_reason();
    if (!judgement.failure && (is_report_ || judgement.tally.is_empty())) {
      fmt::println(stderr, "dimfuzz: {} {} on {}, so there is nothing to export{}", source.path.string(),
                   reason.empty() ? "passes" : "is skipped", options_.name,
                   reason.empty() ? "" : ": " + reason);
      return std::nullopt;
    }
    const std::string text = is_report_ ? report_of(source, judgement) : test_of(source, judgement);
    return with_checksum(text, format_.comment_open, format_.comment_close);
  }

  /// Throws BadInput rather than replace anybody's work.
  void write(const fs::path& folder, const std::string& name, const std::string& text) const {
    const fs::path file = folder / fmt::format("{}{}{}", format_.prefix, name, format_.suffix);
    std::ostringstream old;
    old << std::ifstream(file, std::ios::binary).rdbuf();
    if (fs::exists(file) && !is_unedited(old.str(), format_.comment_open, format_.comment_close)) {
      throw BadInput(
          fmt::format("{} was edited, or is not an export, so it is left as it is; move or delete it, or "
                      "give another --out",
                      file.string()));
    }
    write_whole(file, text);
  }

 private:
  /// For the first good file, so that a bad one is refused at once.
  void start() {
    if (target_) return;
    const WorkerCommand command = options_.worker();
    target_ = start_worker(command);
    pytest_.emplace(command);
  }

  std::optional<FailingCase> telling_variant(const Case& program, const Failure& failure,
                                             const std::string& setup) {
    target_->set_up(setup);
    return with_telling_values(*target_, program, failure);
  }

  Snippet snippet_of(const Source& source, const Case& program, Fared fared, bool has_other_values = false) {
    if (is_model_case(program))
      return {"python",
              write_model_test(source.name, description_of(source, fared.failure), program, options_.name)};
    fared.was_fatal = source.was_found_with(name_of(FailureKind::crashed)) ||
                      source.was_found_with(name_of(FailureKind::timeout));
    fared.was_imprecise = source.was_found_with(R"("rounding":true)");
    if (!fared.setup.empty()) {
      target_->set_up(fared.setup);
      const Verdict verdict = examine(*target_, program);
      fared.autocast = verdict.autocast;
      if (verdict.autocast) fared.skipped.insert_range(verdict.skip_reasons | std::views::keys);
    }
    std::vector<std::string> description = description_of(source, fared.failure);
    if (has_other_values)
      description.emplace_back("The inputs are distinct numbers, in place of those of the shrunk case.");
    const TestPlan plan = plan_test(source.name, description, program, fared);
    if (std::ranges::any_of(plan.statements, &PlannedStep::may_pass)) {
      fmt::println(stderr,
                   "dimfuzz: {}: the test may pass, since the error is so near to what rounding allows",
                   source.path.string());
    }
    return is_impl_ ? Snippet{"cpp", write_gtest(plan)} : Snippet{"python", pytest_->write(plan)};
  }

  std::string test_of(const Source& source, const Judgement& judgement) {
    const Case& program = source.file.program;
    Fared fared{judgement.failure, judgement.setup, judgement.skipped_steps};
    if (!fared.failure) {
      // The test of a bug that has been fixed must run where the bug was.
      for (const std::string& setup : target_->capabilities().setups) {
        if (source.was_found_with(setup)) fared.setup = setup;
      }
    } else if (const auto variant = telling_variant(program, *fared.failure, fared.setup)) {
      return snippet_of(source, variant->program, {variant->failure, fared.setup}, /*has_other_values=*/true)
          .code;
    }
    if (!fared.skipped.empty()) {
      fmt::println(stderr, "dimfuzz: {}: the test leaves out what the target skips: {}", source.path.string(),
                   judgement.skip_reason());
    }
    return snippet_of(source, program, fared).code;
  }

  std::string report_of(const Source& source, const Judgement& judgement) {
    BugReport report{judgement.finding.value(), source.note("title"), source.note("reason"),
                     source.note("link")};
    Finding& finding = report.finding;
    // The shrunk case may fail in the usual setup too.
    const std::string setup = setup_of(finding, target_->capabilities());
    if (const auto variant = telling_variant(finding.program, finding.failure, setup)) {
      Finding with_expects = outline(variant->program, variant->failure);
      finding.program = std::move(with_expects.program);
      finding.failure = std::move(with_expects.failure);
    }
    report.test = snippet_of(source, finding.program, {finding.failure, setup});

    // The reader has neither our paths nor our interpreter.
    const Subject subject = subject_of(options_, target_->capabilities());
    const std::string& name = options_.name;
    report.library = !is_checkout(name) ? display_name(subject)
                     : subject.commit.empty()
                         ? subject.library + " (a working copy)"
                         : fmt::format("{} at commit {:.12}{}", subject.library, subject.commit,
                                       subject.has_uncommitted_edits ? ", with edits" : "");
    report.torch_version = subject.torch_version;
    std::vector<std::string> replay{"dimfuzz", "replay", "--target",
                                    is_checkout(name) ? kind_of(name) + "@." : name};
    replay.append_range(flags_of(options_.mode));
    replay.emplace_back("bug.case");
    report.replay = shell_line(replay);
    return to_markdown(report);
  }

  const TargetOptions& options_;
  Format format_;
  bool is_report_;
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
    try {
      Source source{file};
      const std::string wanted = source.name;
      for (int number = 2; !names.insert(source.name).second; ++number)
        source.name = fmt::format("{}_{}", wanted, number);
      const std::optional<std::string> text = exporter.text_of(source);
      if (text) exporter.write(out, source.name, *text);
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
  const std::optional<std::string> text = exporter.text_of({options.paths.front()});
  fmt::print("{}", text.value_or(""));
  return text ? clean : unchecked;
}

}  // namespace dimfuzz::cli
