#include "lang/syntax.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "lang/error.hpp"

namespace dimfuzz {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool is_word_part(char c) { return is_letter(c) || is_digit(c); }
bool continues_character(char c) { return (static_cast<unsigned char>(c) & 0xC0U) == 0x80U; }

std::optional<Term> constant(std::string_view word) {
  if (word == "None") return Term{};
  if (word == "True" || word == "False") return Term{word == "True"};
  if (word == "nan") return Term{std::numeric_limits<double>::quiet_NaN()};
  if (word == "inf") return Term{std::numeric_limits<double>::infinity()};
  return std::nullopt;
}

}  // namespace

bool is_constant(std::string_view word) { return constant(word).has_value(); }

StatementReader::StatementReader(std::string_view text, std::string file)
    : rest_(text), file_(std::move(file)) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (rest_.starts_with(byte_order_mark)) rest_.remove_prefix(byte_order_mark.size());
  if (rest_.contains('\0')) fail(position_, "not UTF-8 text: the file has zero bytes, as UTF-16 does");
}

std::optional<Statement> StatementReader::next() {
  skip_blanks(true);
  if (rest_.empty()) return std::nullopt;

  Statement statement;
  statement.op = read_word("a statement");
  if (peek() != '(') {
    statement.results.push_back(statement.op);
    while (accept(',') && peek() != '=') statement.results.push_back(read_word("a name"));
    if (!accept('=')) expected("'=' or '('");
    statement.op = read_word("an op");
    if (peek() != '(') expected("'('");
  }
  read_bracketed([&] { statement.arguments.push_back(read_argument()); });
  if (!rest_.empty() && peek() != '\n' && peek() != '\r') expected("the end of the line");
  return statement;
}

std::string_view StatementReader::advance(std::size_t count) {
  const std::string_view taken = rest_.substr(0, count);
  for (const char c : taken) {
    rest_.remove_prefix(1);
    if (c == '\n' || (c == '\r' && peek() != '\n')) {
      position_ = {position_.line + 1, 1};
    } else if (!continues_character(c)) {
      ++position_.column;
    }
  }
  return taken;
}

void StatementReader::skip_blanks(bool across_lines) {
  while (true) {
    advance(rest_.find_first_not_of(across_lines ? " \t\f\r\n" : " \t\f"));
    if (peek() != '#') return;
    advance(rest_.find_first_of("\r\n"));
  }
}

bool StatementReader::accept(char symbol) {
  if (peek() != symbol) return false;
  advance(1);
  skip_blanks(depth_ > 0);
  return true;
}

void StatementReader::fail(Position position, const std::string& cause) const {
  throw BadInput(file_, position, cause);
}

void StatementReader::expected(const std::string& what) const {
  if (rest_.empty()) fail(position_, fmt::format("expected {}, found the end of the file", what));
  const auto* end = std::find_if_not(rest_.begin() + 1, rest_.end(), continues_character);
  fail(position_, fmt::format("expected {}, found {:?}", what, std::string_view(rest_.begin(), end)));
}

template <class ReadItem>
void StatementReader::read_bracketed(ReadItem read_item) {
  const Position opened = position_;
  const char open = peek();
  const char close = open == '(' ? ')' : ']';
  if (++depth_ > max_nesting) fail(opened, fmt::format("brackets nest deeper than {}", max_nesting));
  accept(open);
  while (peek() != close) {
    if (rest_.empty()) fail(opened, fmt::format("this '{}' is never closed", open));
    read_item();
    if (!accept(',') && peek() != close && !rest_.empty()) {
      expected(fmt::format("',' or the '{}' for the '{}' on line {}", close, open, opened.line));
    }
  }
  --depth_;
  accept(close);
}

Word StatementReader::read_word(const std::string& what) {
  if (!is_letter(peek())) expected(what);
  Word word{.position = position_};
  word.text = advance(std::ranges::find_if_not(rest_, is_word_part) - rest_.begin());
  skip_blanks(depth_ > 0);
  return word;
}

WrittenArgument StatementReader::read_argument() {
  WrittenArgument argument{.position = position_};
  argument.term = read_term();
  if (argument.term.is<Name>() && accept('=')) {
    argument.keyword = argument.term.as<Name>().text;
    argument.term = read_term();
  }
  return argument;
}

Term StatementReader::read_term() {
  const char first = peek();
  if (first == '[' || first == '(') {
    Term::List items;
    read_bracketed([&] { items.push_back(read_term()); });
    return {std::move(items)};
  }
  if (first == '"' || first == '\'') return read_string();
  if (is_digit(first) || first == '-' || first == '+' || first == '.') return read_number();
  const Word word = read_word("an argument");
  if (peek() == '(') fail(word.position, "calls do not nest: give this result a name on a line of its own");
  return constant(word.text).value_or(named(word.text));
}

Term StatementReader::read_number() {
  const Position start = position_;
  const auto in_number = [](char c) { return is_word_part(c) || c == '.' || c == '-' || c == '+'; };
  const std::string_view text = advance(std::ranges::find_if_not(rest_, in_number) - rest_.begin());
  skip_blanks(true);

  const std::string_view digits = text.substr(text.starts_with('+') ? 1 : 0);
  const auto convert = [&](auto value) {
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    if (error == std::errc::result_out_of_range) fail(start, fmt::format("{} is out of range", text));
    if (error != std::errc{} || end != digits.end()) fail(start, fmt::format("'{}' is not a number", text));
    return Term{value};
  };
  return digits.find_first_not_of("-0123456789") == std::string_view::npos ? convert(std::int64_t{})
                                                                           : convert(double{});
}

Term StatementReader::read_string() {
  const Position start = position_;
  const char quote = advance(1).front();
  std::string text;
  while (peek() != quote) {
    if (rest_.empty() || peek() == '\n') fail(start, "this string is never closed");
    if (peek() == '\\') {
      advance(1);
      if (!std::string_view("\\\"'n").contains(peek())) expected(R"(one of \ " ' n after the backslash)");
      text += peek() == 'n' ? '\n' : peek();
    } else {
      text += peek();
    }
    advance(1);
  }
  accept(quote);
  return {std::move(text)};
}

}  // namespace dimfuzz
