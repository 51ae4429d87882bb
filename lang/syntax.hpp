// The grammar of a case, apart from what any op or name means.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lang/case.hpp"

namespace dimfuzz {

inline constexpr int max_nesting = 32;

struct Word {
  std::string text;
  Position position;
};

struct WrittenArgument {
  /// Empty for a positional argument.
  std::string keyword;
  Term term;
  Position position;
};

struct Statement {
  std::vector<Word> results;
  Word op;
  std::vector<WrittenArgument> arguments;
};

/// Reads statements one by one, so that a file of a newer format is refused before its syntax is met.
class StatementReader {
 public:
  StatementReader(std::string_view text, std::string file);

  /// Throws BadInput.
  std::optional<Statement> next();

 private:
  [[nodiscard]] char peek() const { return rest_.empty() ? '\0' : rest_.front(); }
  std::string_view advance(std::size_t count);
  void skip_blanks(bool across_lines);
  bool accept(char symbol);
  [[noreturn]] void fail(Position position, const std::string& cause) const;
  [[noreturn]] void expected(const std::string& what) const;

  template <class ReadItem>
  void read_bracketed(ReadItem read_item);
  Word read_word(const std::string& what);
  WrittenArgument read_argument();
  Term read_term();
  Term read_number();
  Term read_string();

  std::string_view rest_;
  std::string file_;
  Position position_{1, 1};
  int depth_ = 0;
};

/// True for the words that stand for a value and so cannot be names.
bool is_constant(std::string_view word);

}  // namespace dimfuzz
