#include "targets/impl/modules.hpp"

#include <ATen/ops/tensor.h>

#include <stdexcept>

#include "lang/schema.hpp"

namespace dimfuzz::impl {
namespace {

void flatten(const Term& values, at::IntArrayRef shape, std::vector<double>& elements, const Call& call) {
  if (shape.empty()) return elements.push_back(call.read<double>(values));
  const auto& items = values.as<Term::List>();
  if (std::ssize(items) != shape.front()) throw std::invalid_argument("a parameter's rows differ in length");
  for (const Term& item : items) flatten(item, shape.slice(1), elements, call);
}

at::Tensor array_of(const Term& values, const Call& call) {
  at::DimVector shape;
  for (const Term* first = &values; first->is<Term::List>(); first = &first->as<Term::List>().at(0)) {
    shape.push_back(std::ssize(first->as<Term::List>()));
  }
  std::vector<double> elements;
  flatten(values, shape, elements, call);
  return at::tensor(elements, at::kDouble).view(shape);
}

/// In C++, a call with an argument that the method does not take would not compile.
void require_arguments_of(std::string_view method, const Step& step) {
  for (const auto& [name, term] : step.arguments) {
    const auto& fallback = schema_of(step.op)[name].fallback;
    if (fallback && term != *fallback && !method.contains('"' + name + '"'))
      throw std::invalid_argument("this module takes no " + name);
  }
}

}  // namespace

std::vector<dt::NamedParameter> parameters_of(const Call& call) {
  std::vector<dt::NamedParameter> values;
  for (const Term& pair : items_of(call.step()["parameters"])) {
    const auto& items = pair.as<Term::List>();
    values.emplace_back(items.at(0).as<std::string>(), array_of(items.at(1), call));
  }
  return values;
}

void add_method(Binding& binding, const std::type_info& type, std::string_view text,
                Results (*method)(const Call&)) {
  binding = [&type, text, method, for_other_classes = std::move(binding)](const Call& call) {
    if (call.handle("module").content.type() != type) {
      if (!for_other_classes) throw std::invalid_argument("this module has no " + call.step().op);
      return for_other_classes(call);
    }
    require_arguments_of(text, call.step());
    return method(call);
  };
}

}  // namespace dimfuzz::impl
