#include "workloads.hpp"

#include "dice.hpp"

namespace bench {
namespace {

using namespace support;

/// Lays a workload's arrays out one after another.
class Builder {
public:
  Builder(Recipe recipe, Type type, Integers extents, Integers axes, bool is_left)
      : extents_(std::move(extents)), workload_{recipe, type, {}, std::move(axes), is_left} {}

  /// Bit `a` of `varies` says that the array is not broadcast along axis `a`. It lies inside ghost
  /// cells along those of `haloed`.
  Builder& array(unsigned varies = ~0U, unsigned haloed = 0, std::int64_t halo = 0) {
    Integers allocated = extents_;
    for (std::size_t axis = 0; axis < allocated.size(); ++axis) {
      allocated[axis] =
          has(varies, axis) ? allocated[axis] + (has(haloed, axis) ? 2 * halo : 0) : 1;
    }
    Layout layout = workload_.is_left ? column_major(allocated) : row_major(allocated);
    const bool is_mask = has_mask(workload_.recipe) &&
                         std::ssize(workload_.arrays) + 1 == array_count(workload_.recipe);
    const std::int64_t bytes = is_mask ? 1 : size_of(workload_.type);
    std::int64_t offset = end_;
    end_ += (layout.size() * bytes / 256 + 1) * 256;
    for (std::size_t axis = 0; axis < allocated.size(); ++axis) {
      layout.strides[axis] *= has(varies, axis) ? 1 : 0;
      offset += has(haloed, axis) ? halo * layout.strides[axis] * bytes : 0;
    }
    layout.extents = extents_;
    workload_.arrays.push_back({layout, offset});
    return *this;
  }

  const Workload& workload() const { return workload_; }

private:
  static bool has(unsigned set, std::size_t axis) { return (set >> axis & 1U) != 0; }

  Integers extents_;
  Workload workload_;
  std::int64_t end_ = 0;
};

} // namespace

Case NamedWorkload::as_case() const {
  std::string family = name + (workload.is_left ? " left " : " right ") +
                       joined(workload.extents(), 'x') + " over " + joined(workload.axes, '+') +
                       " of";
  for (const Workload::Array& array : workload.arrays) {
    family += " " + joined(array.layout.strides, 'x') + "@" + std::to_string(array.offset);
  }
  const Integers& extents = workload.extents();
  return {.family = family,
          .layout = workload.is_left ? column_major(extents) : row_major(extents),
          .axes = workload.axes,
          .in_summary = true};
}

std::int64_t NamedWorkload::bytes_touched(Memory memory) const {
  std::int64_t bytes = 0;
  for (std::size_t number = 0; number < workload.arrays.size(); ++number) {
    const std::int64_t each = size_of(workload.type_of(number));
    Case stored{.layout = workload.arrays[number].layout,
                .offset = workload.arrays[number].offset / each};
    for (std::size_t axis = 0; axis < stored.layout.extents.size(); ++axis) {
      stored.layout.extents[axis] =
          stored.layout.strides[axis] == 0 ? 1 : stored.layout.extents[axis];
    }
    bytes += stored.bytes_touched(each, memory == Memory::gpu ? 64 : 32);
  }
  return bytes;
}

std::vector<NamedWorkload> model_workloads(Type type, Memory memory) {
  using enum Recipe;
  const bool is_large = memory == Memory::gpu;
  // t(z, y, x). The sets of axes below have bit 0 for z.
  const Integers ocean = is_large ? Integers{75, 1021, 1442} : Integers{50, 458, 540};
  const std::int64_t cells = is_large ? 100'000'000 : 12'000'000;
  std::vector<NamedWorkload> all;
  for (const bool left : {false, true}) {
    const auto add = [&](const std::string& name, const Builder& builder, bool is_typical = false) {
      all.push_back({name, builder.workload(), is_typical && !left});
    };
    const auto on = [&](Recipe recipe, const Integers& extents, const Integers& axes) {
      return Builder(recipe, type, extents, axes, left);
    };
    add("level_statistics", on(statistics, ocean, {1, 2}).array().array(0b010).array(0b110));
    for (const Recipe recipe : {weighted_mean, exact_weighted_mean}) {
      add("level_means", on(recipe, ocean, {1, 2}).array().array(0b110).array(),
          recipe == weighted_mean);
      add("depth_means", on(recipe, ocean, {0}).array().array(0b001).array());
    }
    add("zonal_means", on(weighted_mean, ocean, {2}).array().array(0b110).array());
    for (const std::int64_t levels : {30, 72, 128}) {
      add("column_means",
          on(weighted_mean, {cells / levels + 1, levels}, {1}).array().array().array(),
          levels == 72);
    }
    add("land_sum", on(masked_sum, ocean, {0, 1, 2}).array().array());
    add("land_max", on(masked_max, ocean, {0}).array().array(0b110));
    for (const Recipe recipe : {dot, exact_dot}) {
      add("column_integrals", on(recipe, {cells / 72 + 1, 72}, {1}).array().array());
      add("level_integrals", on(recipe, ocean, {1, 2}).array().array(0b110));
    }
    for (const Recipe recipe : {energy, generated_energy}) {
      for (const std::int64_t side : {16, 32}) {
        // The blocks lie along the slowest axis.
        Integers extents(4, side);
        extents[left ? 3 : 0] = cells / 3 / (side * side * side);
        Builder mesh = on(recipe, extents, {0, 1, 2, 3});
        for (int variable = 0; variable < 4; ++variable) {
          mesh.array(~0U, left ? 0b0111 : 0b1110, 2);
        }
        add("mesh_blocks", mesh, recipe == generated_energy && side == 32);
      }
    }
    add("momentum", on(dot, {cells / 3 + 1, 3}, {0}).array(0b01).array());
    add("momentum_swapped", on(dot, {cells / 3 + 1, 3}, {0}).array().array(0b01));
  }
  return all;
}

std::vector<NamedWorkload> random_workloads(Type type, Memory memory, std::int64_t count,
                                            std::uint64_t seed) {
  using enum Recipe;
  constexpr std::array recipes{masked_sum, masked_max, weighted_mean, weighted_mean, dot, energy};
  const double bits = memory == Memory::gpu ? 25 : 22.5;
  Dice dice(seed);
  std::vector<NamedWorkload> all;
  while (std::ssize(all) < count) {
    const Recipe recipe = recipes.at(dice.below(recipes.size()));
    const int rank = 2 + static_cast<int>(dice.below(3));
    const Integers extents = dice.extents(rank, bits, bits + 1.5);
    Integers axes;
    for (std::int64_t axis = 0, set = 1 + dice.below((1U << rank) - 1); axis < rank; ++axis) {
      if ((set >> axis & 1) != 0) {
        axes.push_back(axis);
      }
    }
    // Only an axis of some length has ghost cells.
    unsigned haloed = 0;
    const std::int64_t halo = dice.below(3) == 0 ? 1 + dice.below(3) : 0;
    for (int axis = 0; axis < rank; ++axis) {
      haloed |= extents[axis] >= 8 ? 1U << axis : 0U;
    }
    Builder builder(recipe, type, extents, axes, dice.below(2) == 0);
    const std::int64_t whole = recipe >= dot ? dice.below(2) : 0;
    for (int array = 0; array < array_count(recipe); ++array) {
      const bool is_whole = array == whole || dice.below(2) == 0;
      builder.array(is_whole ? ~0U : 1 + dice.below((1U << rank) - 1), haloed, halo);
    }
    all.push_back({"random", builder.workload()});
  }
  return all;
}

} // namespace bench
