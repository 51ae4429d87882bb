#include "reference/module/weights.hpp"

#include <algorithm>
#include <map>

#include "reference/values.hpp"

namespace dimfuzz::reference {
namespace {

/// Stored cases rely on these numbers, so the rule is part of the format: see docs/manual/ops/module.md.
Tensor seeded(std::uint32_t state, const std::string& name, const Dims& dims, double centre, double radius) {
  for (const char letter : name) state = state * 31 + static_cast<unsigned char>(letter);
  return tabulate({dims, module_dtype}, [&](const Point&) {
    state = state * 1664525 + 1013904223;
    const int eighths = static_cast<int>((state >> 16) % 17) - 8;
    return Number::of_real(module_dtype, centre + radius * eighths / 8);
  });
}

}  // namespace

struct Weights::Store {
  std::uint32_t seed = 0;
  std::map<std::string, Term> unused;
  std::vector<std::pair<std::string, Tensor>> made;
  std::int64_t elements = 0;
};

Weights::Weights(const Call& constructor) : store_(std::make_shared<Store>()) {
  require(constructor.integer("seed") >= 0, "'seed' is negative");
  store_->seed = static_cast<std::uint32_t>(constructor.integer("seed"));
  for (const Term& pair : constructor["parameters"].items()) {
    const auto& items = pair.as<Term::List>();
    const auto& name = items.front().as<std::string>();
    require(store_->unused.emplace(name, items.back()).second, "parameter '{}' is given twice", name);
  }
}

Weights Weights::operator/(std::string_view part) const {
  Weights inner = *this;
  inner.prefix_.append(part).push_back('.');
  return inner;
}

Tensor Weights::mixing(std::string_view name, const Dims& dims, std::int64_t fan_in) const {
  std::int64_t root = 1;
  while (root * root < fan_in) root *= 2;
  return make(name, dims, 0, 1 / static_cast<double>(root));
}

Tensor Weights::positive(std::string_view name, const Dims& dims) const { return make(name, dims, 1, 0.5); }

Tensor Weights::plain(std::string_view name, const Dims& dims) const { return make(name, dims, 0, 1); }

Tensor Weights::make(std::string_view name, const Dims& dims, double centre, double radius) const {
  const std::string dotted = prefix_ + std::string(name);
  store_->elements += volume(dims);
  require<TooLarge>(store_->elements <= max_elements, "the module is above the limit of {} parameters",
                    max_elements);
  const auto given = store_->unused.extract(dotted);
  if (!given)
    return store_->made.emplace_back(dotted, seeded(store_->seed, dotted, dims, centre, radius)).second;
  try {
    const Tensor values = from_values({dims, module_dtype}, given.mapped());
    require(std::ranges::all_of(elements_along(values, dims, {}), &Number::is_finite),
            "a value is not finite");
    return store_->made.emplace_back(dotted, values).second;
  } catch (const TooLarge&) {
    throw;
  } catch (const Invalid& flaw) {
    std::string shape;
    for (const Dim& dim : dims) shape += fmt::format("[{}]", dim.largest());
    throw Invalid(fmt::format("parameter '{}' has the shape {}: {}", dotted, shape, flaw.what()));
  }
}

void Weights::require_all_used() const {
  if (store_->unused.empty()) return;
  std::string names;
  for (const auto& [name, values] : store_->made) names += (names.empty() ? "; it has " : ", ") + name;
  throw Invalid(fmt::format("the module has no parameter '{}'{}", store_->unused.begin()->first, names));
}

Term Weights::term() const {
  Term::List pairs;
  pairs.reserve(store_->made.size());
  for (const auto& [name, values] : store_->made) {
    pairs.push_back(
        {Term::List{{name}, nest(values.dims(), [&](const Point& at) { return values[at].term(); })}});
  }
  return {std::move(pairs)};
}

}  // namespace dimfuzz::reference
