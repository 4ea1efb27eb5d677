#include "cases.hpp"

#include <algorithm>
#include <sstream>

namespace bench {
namespace {

Case dense(const std::string& family, const support::Integers& extents, bool with_strategies) {
  return {family, support::row_major(extents), {1}, with_strategies};
}

} // namespace

std::vector<Case> listed_cases() {
  // The build turns shapes.csv into a string, so that the program needs no file beside it.
  std::string text =
#include "shapes.inc"
      ;
  std::ranges::replace(text, ',', ' ');
  std::istringstream rows(text.substr(text.find('\n')));
  std::vector<Case> cases;
  std::string family;
  for (support::Integers extents(3); rows >> family >> extents[0] >> extents[1] >> extents[2];) {
    cases.push_back(dense(family, extents, true));
  }
  return cases;
}

std::vector<Case> typical_cases() {
  constexpr std::int64_t padded = 404;
  return {dense("flat", {1, 1000, 1}, false),
          dense("flat", {1, 1 << 20, 1}, true),
          dense("flat", {1, 1 << 26, 1}, false),
          dense("rows", {22369621, 3, 1}, false),
          dense("rows", {671088, 100, 1}, false),
          dense("rows", {16, 1 << 22, 1}, false),
          dense("columns", {1, 1 << 22, 16}, false),
          dense("columns", {1, 4096, 4096}, true),
          dense("middle", {512, 512, 256}, false),
          {"halo", {{400, 400, 400}, {padded * padded, padded, 1}}, {0, 1, 2}},
          {"two axes", support::row_major({400, 400, 400}), {0, 2}}};
}

std::vector<Cutting> cuttings(support::Kind kind, bool all) {
  using support::Lengths;
  if (!support::is_ragged(kind)) {
    return {{"flat", Lengths::even, composite_length}};
  }
  std::vector<Cutting> list{{"even", Lengths::even, 64},
                            {"power_law", Lengths::power_law, 64},
                            {"one_giant", Lengths::one_giant, 64}};
  if (all) {
    for (const std::int64_t length : {4, 1000, 20000}) {
      list.push_back({"even", Lengths::even, length});
    }
  }
  return list;
}

} // namespace bench
