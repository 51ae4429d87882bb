#include "edit/model.hpp"

#include <algorithm>

namespace dimfuzz {

Case with_each_input(Case program, std::size_t call, const std::function<void(Step&)>& change) {
  for (const std::size_t index : inputs_of_model(program, program.steps[call])) change(program.steps[index]);
  return program;
}

std::vector<std::int64_t*> sizes_in(Step& input) {
  std::vector<std::int64_t*> sizes;
  for (const char* parameter : {"lengths", "width", "cut"}) {
    if (input.find(parameter) == nullptr) continue;
    for_each_term(*input.find(parameter), [&](Term& term) {
      if (term.is<std::int64_t>()) sizes.push_back(&term.as<std::int64_t>());
    });
  }
  return sizes;
}

std::size_t batch_size_of(const Case& program, std::size_t call) {
  return lengths_of(program.steps[inputs_of_model(program, program.steps[call]).front()]).size();
}

Case with_only_sequences(Case program, std::size_t call, const std::vector<std::size_t>& kept) {
  const auto those_of = [&](const std::vector<std::int64_t>& all) {
    std::vector<std::int64_t> some;
    some.reserve(kept.size());
    for (const std::size_t place : kept) some.push_back(all[place]);
    return as_term(some);
  };
  return with_each_input(std::move(program), call, [&](Step& input) {
    input.set("seeds", those_of(seeds_of(input)));
    input.set("lengths", those_of(lengths_of(input)));
  });
}

Case with_width_filled(Case program, std::size_t call) {
  return with_each_input(std::move(program), call, [](Step& input) {
    std::vector<std::int64_t> seeds = seeds_of(input);
    Lengths lengths = lengths_of(input);
    seeds.push_back(std::ranges::max(seeds) + 1);
    lengths.push_back(width_of(input));
    input.set("seeds", as_term(seeds));
    input.set("lengths", as_term(lengths));
    input.erase("width");
  });
}

}  // namespace dimfuzz
