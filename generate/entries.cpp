#include "generate/entries.hpp"

#include <algorithm>

#include "edit/edit.hpp"
#include "reference/values.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

bool varies_over(const Dim& dim, const Dim& batch) {
  return std::ranges::any_of(dim.dependencies(),
                             [&](const Dim& rows) { return rows == batch || varies_over(rows, batch); });
}

/// Adds the steps that cut one entry out of tensors and dims.
class Cutter {
 public:
  Cutter(Draft& draft, Dim batch, std::int64_t entry)
      : draft_(draft), batch_(std::move(batch)), entry_(entry) {}

  /// The name of the entry's part of a value.
  std::string cut(const std::string& name) {
    require(draft_.scope().contains(name), "{} was dropped", name);
    if (cuts_.contains(name)) return cuts_.at(name);
    const Value value = draft_.scope().at(name);
    Term part = named(name);
    if (const auto* tensor = std::get_if<Tensor>(&value)) part = cut_tensor(part, tensor->dims());
    if (const auto* dim = std::get_if<Dim>(&value); dim != nullptr && varies_over(*dim, batch_)) {
      part = call("dim", {{"size", cut_tensor(call("size_of", {{"dim", part}}), dim->dependencies())}});
    }
    return cuts_[name] = part.as<Name>().text;
  }

 private:
  Term call(const std::string& op, std::vector<Argument> arguments) {
    require(op == "dim" || draft_.may_call(op), "{} is left out", op);
    draft_.add({.op = op, .arguments = std::move(arguments)});
    return draft_.result();
  }

  Term cut_tensor(Term part, const Dims& dims) {
    if (contains(dims, batch_))
      part = call("gather", {{"source", part}, {"indices", {entry_}}, {"axis", name_of(batch_)}});
    for (const Dim& dim : nesting_order(dims)) {
      if (!varies_over(dim, batch_)) continue;
      // Unlike `replace_dim`, this may shorten the storage to the entry's length.
      part = call("replace_dim_v2",
                  {{"source", part}, {"in_dim", name_of(dim)}, {"out_dim", named(cut(dim.name()))}});
    }
    return part;
  }

  Draft& draft_;
  Dim batch_;
  std::int64_t entry_;
  Renaming cuts_;
};

/// Dims of the first result that an operand has and no argument names.
Dims batch_dims_of(const Step& step, const Scope& scope) {
  Dims of_operands;
  // An entry keeps its `sparse_dim`, which must then mean the same without the batch.
  Dims classes;
  Dims mentioned;
  for (const std::string& name : step.inputs()) {
    require(scope.contains(name), "{} was dropped", name);
    if (const auto* tensor = std::get_if<Tensor>(&scope.at(name))) {
      of_operands = of_operands | tensor->dims();
      if (tensor->type().sparse_dim) classes.push_back(*tensor->type().sparse_dim);
    }
    if (const auto* dim = std::get_if<Dim>(&scope.at(name))) mentioned.push_back(*dim);
    const auto* handle = std::get_if<Handle>(&scope.at(name));
    require(handle == nullptr || handle->kind == Kind::module, "{} cannot be cut", name);
  }
  const auto result = step.results.empty() ? scope.end() : scope.find(step.results.front());
  require(result != scope.end() && std::holds_alternative<Tensor>(result->second), "the call gave no tensor");
  Dims dims = (std::get<Tensor>(result->second).dims() & of_operands) - mentioned - classes;
  std::erase_if(dims, [&](const Dim& dim) {
    return dim.is_ragged() || dim.largest() > odds.max_entries ||
           std::ranges::any_of(classes, [&](const Dim& each) { return varies_over(each, dim); });
  });
  return dims;
}

}  // namespace

Entries run_one_by_one(Draft& draft) {
  const std::size_t index = draft.draw_earlier_call();
  const Step whole = draft.program().steps[index];
  const Dims dims = batch_dims_of(whole, draft.scope());
  // A gradient belongs to the steps before it, which are not cut.
  require(!dims.empty() && whole.op != "gradient", "the call has no batch");
  Entries entries{draft.choices.pick(dims), index};
  for (std::int64_t entry = 0; entry < entries.batch.largest(); ++entry) {
    Cutter cutter(draft, entries.batch, entry);
    Renaming parts;
    for (const std::string& name : whole.inputs()) parts[name] = cutter.cut(name);
    Step alone = renamed(whole, parts);
    alone.results.clear();
    draft.add(std::move(alone));
    entries.alone.push_back(draft.program().steps.size() - 1);
  }
  return entries;
}

}  // namespace dimfuzz
