// The assertions of an exported test, with the right values from the reference.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "check/verdict.hpp"

namespace dimfuzz {

/// Row-major cells. One that is None may hold anything, and one that is a list any of its items.
struct Array {
  std::vector<std::int64_t> shape;
  Term::List cells;
};

Array array_of(const reference::Dims& order, const std::function<Term(const reference::Point&)>& cell);

struct Claim {
  enum class About {
    dims,             ///< the subject has `dims`, in any order
    shape,            ///< it stores `dims` at the extents of `array`
    dtype,            ///< it has `dtype`
    values,           ///< along `dims` it holds `array`
    sparse_dim,       ///< that is the one of `dims`, or there is none
    feature_dim,      ///< likewise
    open_sparse_dim,  ///< if it has one, that is the one of `dims`
    own_feature_dim,  ///< if it has one, that is among its dims
    sparse_sizes,     ///< the sizes of its sparse dim along `dims` are `array`
    sizes,            ///< the subject is a dim, whose sizes along `dims` are `array`
    largest,          ///< its largest size is the one cell of `array`
    same_dim,         ///< it is the one of `dims`
    other_dim,        ///< it is none of `dims`
  };

  About about;
  std::string subject;
  std::vector<std::string> dims;
  Array array;
  std::string dtype;
  /// Relative, or absolute below 1.
  double tolerance = 0;
  /// An ordinary tolerance would hide the failure.
  bool is_tight = false;
};

/// Follows a case on the reference alone. A claim that would have to name a dim without a name is left out.
class Claimant {
 public:
  /// Returns the step's right results, which are in the scope from then on.
  reference::Results advance(const Step& step);
  /// The same for a step that autocast may change, and for which the target has `returned` some dtype.
  reference::Results advance_under_autocast(const Step& step, DType half, std::optional<DType> returned);
  [[nodiscard]] const reference::Scope& scope() const { return scope_; }
  /// Those of the dims that have one.
  [[nodiscard]] std::vector<std::string> names_of(const reference::Dims& dims) const;

  /// The values of a tensor alone.
  [[nodiscard]] std::vector<Claim> brief(const std::string& name, const reference::Value& right) const;
  /// All that an `expect` could say, and what else it takes to show the failure.
  [[nodiscard]] std::vector<Claim> full(const std::string& name, const reference::Value& right,
                                        const std::optional<Symptom>& failure) const;
  /// Makes the claims on a result reject the wrong values of the failure, however small their error. False if
  /// no tolerance does that and admits every right result.
  bool tighten(std::vector<Claim>& claims, const std::string& name, const reference::Value& right,
               const Failure& failure) const;
  /// What an `expect` says, for one that the reference or the target does not meet.
  [[nodiscard]] std::vector<Claim> stated(const Step& expect) const;

 private:
  void bind(const Step& step, const reference::Results& results);
  [[nodiscard]] std::optional<Claim> elements(Claim::About about, const std::string& name,
                                              const reference::Tensor& right) const;
  [[nodiscard]] std::vector<Claim> of_dim(const std::string& name, const reference::Dim& right,
                                          const Symptom& failure) const;
  [[nodiscard]] std::vector<Claim> of_tensor(const std::string& name, const reference::Tensor& right,
                                             const Symptom& failure) const;

  reference::Scope scope_;
  /// By name. The test goes on with its own results, and so with their rounding.
  std::map<std::string, double> tolerances_;
  /// The part of each that is due to the step's inputs, and so is in no element's own bound.
  std::map<std::string, double> inherited_;
  /// The results whose dtype is up to autocast.
  std::set<std::string> autocast_results_;
};

}  // namespace dimfuzz
