#include "model/expression/parser.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>

namespace schedcheck {
namespace {

bool isSpace(char letter) {
  return std::isspace(static_cast<unsigned char>(letter)) != 0;
}

bool isDigit(char letter) {
  return letter >= '0' && letter <= '9';
}

bool isWordLetter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

struct Operator {
  std::string_view token;
  Op op;
  int level;
};

// Longer tokens come before their prefixes.
constexpr std::array<Operator, 11> operators{{{"||", Op::Or, 0},
                                              {"&&", Op::And, 1},
                                              {"==", Op::Equal, 2},
                                              {"!=", Op::NotEqual, 2},
                                              {"<=", Op::LessOrEqual, 2},
                                              {">=", Op::GreaterOrEqual, 2},
                                              {"<", Op::Less, 2},
                                              {">", Op::Greater, 2},
                                              {"in", Op::In, 2},
                                              {"+", Op::Plus, 3},
                                              {"-", Op::Minus, 3}}};
constexpr int unaryLevel = 4;

/// A recursive-descent parser that works directly on the characters, without a separate lexer.
class Parser {
 public:
  explicit Parser(const Document& source) : source_(source), text_(source.text()) {}

  Expr parse() {
    Expr expr = conditional();
    peek();
    if (at_ < text_.size()) unexpected("an operator");
    return expr;
  }

 private:
  [[noreturn]] void fail(std::size_t offset, const std::string& cause) const {
    throw InputError(placeWithin(source_, offset), cause);
  }

  [[noreturn]] void unexpected(const std::string& expected) {
    const char letter = peek();
    if (letter == '*' || letter == '/' || letter == '%') {
      fail(at_, "the operator " + std::string(1, letter) + " is not supported");
    }
    fail(at_,
         "expected " + expected + ", found " +
             (at_ >= text_.size() ? "the end of the expression" : quote(text_.substr(at_, 12))));
  }

  std::size_t endOfComment() const {
    const std::size_t end = std::min(text_.find('\n', at_), text_.size());
    if (placeWithin(source_, at_).line != placeWithin(source_, end - 1).line) {
      fail(at_, "YAML folds the next line into this comment; write the expression after |");
    }
    return end;
  }

  char peek() {
    while (at_ < text_.size() && (isSpace(text_[at_]) || text_.compare(at_, 2, "//") == 0)) {
      at_ = isSpace(text_[at_]) ? at_ + 1 : endOfComment();
    }
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  bool accept(std::string_view token) {
    peek();
    if (text_.compare(at_, token.size(), token) != 0) return false;
    if (isWordLetter(token.back()) && isWordLetter(text_[at_ + token.size()])) return false;
    at_ += token.size();
    return true;
  }

  void expect(const std::string& token) {
    if (!accept(token)) unexpected("'" + token + "'");
  }

  /// Counts one more level of the tree; the caller restores the count.
  void deepen() {
    if (++depth_ > maxExpressionDepth) {
      fail(at_, "the expression is nested deeper than the limit of " +
                    std::to_string(maxExpressionDepth));
    }
  }

  template <class... Operands>
  static Expr node(Op op, std::size_t offset, Operands... operands) {
    Expr expr;
    expr.op = op;
    expr.offset = offset;
    (expr.operands.push_back(std::move(operands)), ...);
    return expr;
  }

  Expr conditional() {
    const std::size_t outer = depth_;
    deepen();
    Expr expr = binary(0);
    if (accept("?")) {
      const std::size_t offset = at_ - 1;
      Expr chosen = conditional();
      expect(":");
      expr = node(Op::Choose, offset, std::move(expr), std::move(chosen), conditional());
    }
    depth_ = outer;
    return expr;
  }

  Expr binary(int level) {
    if (level == unaryLevel) return unary();
    const std::size_t outer = depth_;
    Expr expr = binary(level + 1);
    for (;;) {
      const auto* found = std::ranges::find_if(
          operators, [&](const Operator& one) { return one.level == level && accept(one.token); });
      if (found == operators.end()) break;
      const std::size_t offset = at_ - found->token.size();
      deepen();
      expr = node(found->op, offset, std::move(expr), binary(level + 1));
    }
    depth_ = outer;
    return expr;
  }

  Expr unary() {
    const std::size_t outer = depth_;
    const char letter = peek();
    const std::size_t offset = at_;
    Expr expr;
    if (accept("!") || accept("-")) {
      deepen();
      expr = node(letter == '!' ? Op::Not : Op::Negate, offset, unary());
    } else {
      for (expr = primary(); peek() == '.' || peek() == '['; deepen()) {
        expr = suffixed(std::move(expr));
      }
    }
    depth_ = outer;
    return expr;
  }

  Expr suffixed(Expr receiver) {
    const std::size_t bracket = at_;
    const bool index = text_[at_++] == '[';
    if (peek() == '?') fail(at_, "optional selection is not supported; a missing field is empty");
    if (index) {
      Expr expr = node(Op::Index, bracket, std::move(receiver), conditional());
      expect("]");
      return expr;
    }
    Expr expr = node(Op::Field, at_, std::move(receiver));
    expr.name = word();
    if (!accept("(")) return expr;
    static const std::map<std::string, Op> macros{
        {"all", Op::All}, {"exists", Op::Exists}, {"filter", Op::Filter}, {"map", Op::Map}};
    if (expr.name == "exists_one") fail(expr.offset, "exists_one is not supported");
    expr.op = Op::Call;
    if (const auto macro = macros.find(expr.name.text()); macro != macros.end()) {
      expr.op = macro->second;
      expr.name = word();
      expect(",");
    }
    items(expr, ")");
    if (expr.op != Op::Call && expr.operands.size() != 2) {
      fail(expr.offset, "a macro with more than a variable and one expression is not supported");
    }
    return expr;
  }

  void items(Expr& expr, const std::string& closing) {
    while (!accept(closing)) {
      expr.operands.push_back(conditional());
      if (!accept(",")) return expect(closing);
    }
  }

  Symbol word() {
    if (!isWordLetter(peek()) || isDigit(peek())) unexpected("a name");
    const std::size_t start = at_;
    while (isWordLetter(text_[at_])) ++at_;
    return text_.substr(start, at_ - start);
  }

  Expr primary() {
    const char letter = peek();
    Expr expr = node(Op::Literal, at_);
    if (accept("(")) {
      expr = conditional();
      expect(")");
    } else if (accept("[")) {
      expr.op = Op::ListOf;
      items(expr, "]");
    } else if (accept("{")) {
      if (!accept("}")) fail(expr.offset, "a map literal other than {} is not supported");
      expr.literal = Value::map({});
    } else if (letter == '\'' || letter == '"') {
      expr.literal = string();
    } else if (isDigit(letter)) {
      expr.literal = number();
    } else if (accept("true") || accept("false")) {
      expr.literal = letter == 't';
    } else if (!accept("null")) {
      if (!isWordLetter(letter)) unexpected("a value");
      expr.name = word();
      if (text_[at_] == '\'' || text_[at_] == '"')
        fail(expr.offset, "raw and byte strings are not supported");
      if (text_[at_] == '{') fail(at_, "a message literal is not supported");
      expr.op = accept("(") ? Op::Call : Op::Name;
      if (expr.op == Op::Call) items(expr, ")");
    }
    return expr;
  }

  Number number() {
    const std::size_t start = at_;
    while (isWordLetter(text_[at_]) || (text_[at_] == '.' && isDigit(text_[at_ + 1]))) ++at_;
    const std::string digits = text_.substr(start, at_ - start);
    const std::size_t point = std::min(digits.find('.'), digits.size());
    const auto amount = parseQuantity(digits);
    if (!amount || digits.find_first_not_of("0123456789.") != std::string::npos ||
        digits.size() - point > 4 || !parseInteger(digits.substr(0, point))) {
      fail(start, quote(digits) + " is not supported: a number has 64 bits and at most three " +
                      "decimals, and a quantity is written quantity('1Gi')");
    }
    return *amount;
  }

  std::string string() {
    const std::size_t start = at_;
    const char closing = text_[at_++];
    if (text_.compare(start, 3, std::string(3, closing)) == 0)
      fail(start, "triple-quoted strings are not supported");
    std::string content;
    for (; at_ < text_.size() && text_[at_] != closing; ++at_) {
      const bool escape = text_[at_] == '\\';
      if (escape) ++at_;
      if (escape && std::string_view("\\'\"").find(text_[at_]) == std::string::npos) {
        fail(at_ - 1, "this escape sequence is not supported");
      }
      content += text_[at_];
    }
    if (at_++ >= text_.size()) fail(start, "the string does not end");
    return content;
  }

  const Document& source_;
  const std::string& text_;
  std::size_t at_ = 0;
  std::size_t depth_ = 0;
};

/// Moves through the raw text of a file, and tracks the line and the column.
class Cursor {
 public:
  explicit Cursor(SourceLocation start) : place_(std::move(start)), rest_(place_.source->text) {
    for (int line = 1; line < place_.line; ++line) drop(rest_.find('\n') + 1);
    drop(static_cast<std::size_t>(place_.column - 1));
  }

  const SourceLocation& place() const { return place_; }

  /// Moves past what precedes the content of a scalar: an anchor, a tag, and a quote or the header
  /// of a block.
  void enter(bool quoted) {
    while (rest_.starts_with('&') || rest_.starts_with('!')) {
      advance(rest_.find_first_of(" \t\r\n"));
      advance(rest_.find_first_not_of(" \t\r\n"));
    }
    if (quoted) advance(rest_.starts_with('|') || rest_.starts_with('>') ? rest_.find('\n') : 1);
  }

  /// Moves to the next occurrence of the character. Returns false if there is none.
  bool seek(char letter) {
    while (!rest_.empty() && rest_[0] != letter) {
      advance(rest_.starts_with("\\n") || rest_.starts_with("\\t") ? 2 : 1);
    }
    return !rest_.empty();
  }

  void advance(std::size_t count) {
    for (const char letter : rest_.substr(0, count)) {
      place_.line += letter == '\n' ? 1 : 0;
      place_.column = letter == '\n' ? 1 : place_.column + 1;
    }
    drop(count);
  }

 private:
  void drop(std::size_t count) { rest_.remove_prefix(std::min(count, rest_.size())); }

  SourceLocation place_;
  std::string_view rest_;
};

}  // namespace

Expr parseExpression(const Document& source) {
  return Parser(source).parse();
}

SourceLocation placeWithin(const Document& source, std::size_t offset) {
  if (!source.place.source) return source.place;
  Cursor cursor(source.place);
  cursor.enter(source.quoted);
  // Quoting and folding add characters and change blanks, but keep all others in order.
  for (std::size_t i = 0; i <= offset && i < source.scalar.size(); ++i) {
    if (isSpace(source.scalar[i])) continue;
    if (!cursor.seek(source.scalar[i])) return source.place;
    if (i < offset) cursor.advance(1);
  }
  return cursor.place();
}

}  // namespace schedcheck
