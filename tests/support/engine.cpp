#include "engine.hpp"

#include <algorithm>
#include <list>

namespace support {
namespace {

std::list<Engine>& registry() {
  static std::list<Engine> all;
  return all;
}

std::vector<const Engine*> in_order(Memory memory) {
  constexpr std::array order{"truefold",
                             "from_c",
                             "cub",
                             "kokkos",
                             "fallback",
                             "atomic_add",
                             "block_trees",
                             "one_block",
                             "one_warp",
                             "one_block_shuffle",
                             "transposed_columns",
                             "uncoalesced_columns",
                             "plain_division"};
  std::vector<const Engine*> found;
  for (const char* name : order) {
    if (const Engine* engine = find_engine(memory, name)) {
      found.push_back(engine);
    }
  }
  return found;
}

} // namespace

std::string Engine::obstacle(const Problem& problem) const {
  if (!makers.contains({problem.type, problem.op})) {
    return "not built for " + name_of(problem.op) + " of " + name_of(problem.type);
  }
  return objection != nullptr ? objection(problem) : "";
}

const std::vector<const Engine*>& engines(Memory memory) {
  static const std::array lists{in_order(Memory::host), in_order(Memory::gpu)};
  return lists.at(static_cast<std::size_t>(memory));
}

const Engine* find_engine(Memory memory, std::string_view name) {
  const auto found = std::ranges::find_if(registry(), [&](const Engine& engine) {
    return engine.memory == memory && engine.name == name;
  });
  return found != registry().end() ? &*found : nullptr;
}

Engine& register_engine(const Engine& engine) {
  const Engine* known = find_engine(engine.memory, engine.name);
  Engine& entry = known != nullptr ? const_cast<Engine&>(*known) : registry().emplace_back(engine);
  // Files register in any order, and only some of them know it.
  entry.objection = engine.objection != nullptr ? engine.objection : entry.objection;
  return entry;
}

} // namespace support
