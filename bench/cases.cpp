#include "cases.hpp"

#include "shape_list.hpp"

#include <algorithm>
#include <numeric>

namespace bench {
namespace {

using support::Integers;

/// The axes of more than one element, by their strides.
std::vector<std::size_t> fastest_first(const support::Layout& layout) {
  std::vector<std::size_t> order(layout.extents.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t axis) { return layout.extents[axis] == 1; });
  std::ranges::sort(order, {}, [&](std::size_t axis) { return layout.strides[axis]; });
  return order;
}

Case typical(const std::string& family, const Integers& extents, bool with_strategies = false) {
  Case shape = dense_case(family, extents);
  shape.with_strategies = with_strategies;
  return shape;
}

} // namespace

std::string joined(const support::Integers& values, char separator) {
  std::string text;
  for (const std::int64_t value : values) {
    text += (text.empty() ? "" : std::string(1, separator)) + std::to_string(value);
  }
  return text;
}

std::int64_t Case::bytes_touched(std::int64_t element_bytes, std::int64_t sector) const {
  if (layout.size() == layout.last_offset() + 1) {
    return layout.size() * element_bytes;
  }
  // The sectors of a slab depend only on where in a sector it starts.
  std::array<std::int64_t, 64> sectors{};
  sectors.fill(1);
  std::int64_t last_byte = 0;
  for (const std::size_t axis : fastest_first(layout)) {
    const std::int64_t step = layout.strides[axis] * element_bytes;
    decltype(sectors) longer{};
    for (std::int64_t start = 0; start < sector; ++start) {
      for (std::int64_t slab = 0; slab < std::min(layout.extents[axis], sector + 1); ++slab) {
        // Each slab but the first stands for those a multiple of `sector` further on.
        const std::int64_t from = start + slab * step;
        const bool shares = slab > 0 && (from - step + last_byte) / sector == from / sector;
        const std::int64_t alike = slab == 0 ? 1 : (layout.extents[axis] - 1 - slab) / sector + 1;
        longer.at(start) += alike * (sectors.at(from % sector) - (shares ? 1 : 0));
      }
    }
    sectors = longer;
    last_byte += (layout.extents[axis] - 1) * step;
  }
  return sector * sectors.at(offset * element_bytes % sector);
}

support::DenseForm Case::form() const {
  if (layout.extents.size() == 3 && axes == Integers{1} &&
      layout.strides == support::row_major(layout.extents).strides) {
    return {layout.extents[0], layout.extents[1], layout.extents[2]};
  }
  support::DenseForm sizes{1, 1, 1};
  for (const std::size_t axis : fastest_first(layout)) {
    const bool reduced = std::ranges::count(axes, axis) > 0;
    (reduced ? sizes.length : (sizes.length == 1 ? sizes.inner : sizes.outer)) *=
        layout.extents[axis];
  }
  return sizes;
}

Case dense_case(const std::string& family, const Integers& extents) {
  const support::Layout layout = support::row_major(extents);
  return {family, layout, {1},
          0,      true,   layout.size() > std::max(extents[1], std::int64_t{1} << 25)};
}

std::vector<Case> listed_cases() {
  // The build turns shapes.csv into a string, so that the program needs no file beside it.
  return parse_shape_list(
#include "shapes.inc"
  );
}

std::vector<Case> typical_cases() {
  constexpr std::int64_t padded = 404;
  return {typical("flat", {1, 1000, 1}),
          typical("flat", {1, 1 << 20, 1}, true),
          typical("flat", {1, 1 << 26, 1}),
          typical("rows", {22369621, 3, 1}),
          typical("rows", {671088, 100, 1}),
          typical("rows", {16, 1 << 22, 1}),
          typical("columns", {1, 1 << 22, 16}),
          typical("columns", {1, 4096, 4096}, true),
          typical("middle", {512, 512, 256}),
          {"halo", {{400, 400, 400}, {padded * padded, padded, 1}}, {0, 1, 2}, 0, true, true},
          {"two axes", support::row_major({400, 400, 400}), {0, 2}, 0, true, true}};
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
