#include "supplies.hpp"

#include <truefold/backends/kokkos/host/loops/evaluate.hpp>

namespace truefold::detail::table {
namespace {

using kokkos::Flag;
using kokkos::Plane;
using kokkos::Supply;

/// No mode of the CPU flushes a float on the way, since the operator may be exact.
template <class To> struct Multiplied {
  template <class... Ts> TRUEFOLD_FUNCTION To operator()(Ts... factors) const {
    return (exact_part<To>(factors) * ...);
  }
};

template <class To, class... Ts, std::size_t... Slot>
Supply multiplied(const RawInput* arrays, std::index_sequence<Slot...> /*slots*/) {
  static constexpr Formula<Multiplied<To>, Tuple<Operand<Slot>...>> formula{};
  return kokkos::evaluated<To, void, Ts...>(formula, {arrays, sizeof...(Ts)}, ~std::uint64_t{0});
}

Supply numbers(const RawInput* arrays, Type type, const Role& own, const Role& factors = {}) {
  arrays += own.slot;
  if (!factors.is_given()) {
    return own.type == type ? Supply::of(*arrays)
                            : multiplied<double, float>(arrays, std::index_sequence<0>{});
  }
  constexpr std::index_sequence<0, 1> two;
  if (own.type == Type::f64) {
    return factors.type == Type::f64 ? multiplied<double, double, double>(arrays, two)
                                     : multiplied<double, double, float>(arrays, two);
  }
  if (factors.type == Type::f64) {
    return multiplied<double, float, double>(arrays, two);
  }
  return type == Type::f64 ? multiplied<double, float, float>(arrays, two)
                           : multiplied<float, float, float>(arrays, two);
}

/// Clears the mask where `drops` holds. The `First` pass sets it elsewhere.
template <class T, bool First, class Drops>
TRUEFOLD_FUNCTION void clear_rows(const Plane& plane, int slot, const Drops drops) {
  for (int row = 0, length = plane.length; row < plane.rows; ++row) {
    const kokkos::SourceRow<T, 1> from(plane.sources[slot], row);
    Flag* const to = static_cast<Flag*>(plane.to[0]) + row * plane.to_spacing;
    TRUEFOLD_DETAIL_INDEPENDENT
    for (int i = 0; i < length; ++i) {
      to[i] = static_cast<Flag>((Flag{drops(from[i])} - 1) & (First ? -1 : to[i]));
    }
  }
}

template <class T, bool First, class Drops>
TRUEFOLD_DETAIL_VECTORISED void clear_in_vectors(const Plane& plane, int slot, const Drops& drops) {
  clear_rows<T, First>(plane, slot, drops);
}

template <bool First, class Drops>
void clear(const Plane& plane, const Role& role, const Drops& drops) {
  with_type(role.type, [&]<class T>(T /*type*/) {
    has_vector_unit() ? clear_in_vectors<T, First>(plane, role.slot, drops)
                      : clear_rows<T, First>(plane, role.slot, drops);
  });
}

void select(const void* erased, const Plane& plane) {
  const Roles& roles = *static_cast<const Roles*>(erased);
  if (!roles.mask.is_given()) {
    clear<true>(plane, roles.values, roles.missing_values);
  } else {
    clear<true>(plane, roles.mask, IsOff{});
    if (roles.missing_values.any()) {
      clear<false>(plane, roles.values, roles.missing_values);
    }
  }
  for (const Role& role : {roles.factors, roles.weights}) {
    if (role.is_given() && roles.missing_others.any()) {
      clear<false>(plane, role, roles.missing_others);
    }
  }
}

Supply selection(std::span<const RawInput> arrays, const Roles& roles) {
  const Role& mask = roles.mask;
  if (!roles.missing_values.any() && (mask.type == Type::u8 || mask.type == Type::i32)) {
    return Supply::of(arrays[mask.slot]);
  }
  const auto bit = [](const Role& role, bool is_read) {
    return role.is_given() && is_read ? std::uint64_t{1} << role.slot : 0;
  };
  return {arrays,
          bit(mask, true) | bit(roles.values, roles.missing_values.any()) |
              bit(roles.factors, roles.missing_others.any()) |
              bit(roles.weights, roles.missing_others.any()),
          select, &roles, kokkos::sizes_of<Flag>};
}

/// Joins the bins along one more axis of the groups to those so far.
template <class T, class Function>
TRUEFOLD_FUNCTION void label_rows(const Plane& plane, const Labeller& labeller,
                                  const Function function) {
  const JointBin joint{labeller.count};
  for (int row = 0, length = plane.length; row < plane.rows; ++row) {
    const kokkos::SourceRow<T, 1> from(plane.sources[labeller.role.slot], row);
    std::int32_t* const to = static_cast<std::int32_t*>(plane.to[0]) + row * plane.to_spacing;
    TRUEFOLD_DETAIL_INDEPENDENT
    for (int i = 0; i < length; ++i) {
      to[i] = joint(to[i], function(from[i]));
    }
  }
}

/// Each step of a search waits for the one before it, so many searches take their steps together.
template <class T>
TRUEFOLD_FUNCTION void label_rows(const Plane& plane, const Labeller& labeller,
                                  const BinsBetween between) {
  constexpr int together = 64;
  const JointBin joint{labeller.count};
  for (int row = 0; row < plane.rows; ++row) {
    const kokkos::SourceRow<T, 1> from(plane.sources[labeller.role.slot], row);
    for (int first = 0; first < plane.length; first += together) {
      const int count = std::min(together, plane.length - first);
      double values[together];
      std::int32_t bins[together];
      for (int i = 0; i < count; ++i) {
        values[i] = convert<double>(from[first + i]);
        bins[i] = 0;
      }
      for (std::int32_t left = between.count; left > 1; left -= left / 2) {
        for (int i = 0; i < count; ++i) {
          bins[i] = between.narrowed(bins[i], left, values[i]);
        }
      }
      std::int32_t* const to =
          static_cast<std::int32_t*>(plane.to[0]) + row * plane.to_spacing + first;
      for (int i = 0; i < count; ++i) {
        to[i] = joint(to[i], between.unless_outside(bins[i], values[i]));
      }
    }
  }
}

template <class T, class Function>
TRUEFOLD_DETAIL_VECTORISED void label_in_vectors(const Plane& plane, const Labeller& labeller,
                                                 const Function& function) {
  label_rows<T>(plane, labeller, function);
}

void label(const void* erased, const Plane& plane) {
  for (int row = 0; row < plane.rows; ++row) {
    std::fill_n(static_cast<std::int32_t*>(plane.to[0]) + row * plane.to_spacing, plane.length, 0);
  }
  for (const Labeller& labeller : static_cast<const Roles*>(erased)->labellers) {
    with_type(labeller.role.type, [&]<class T>(T /*type*/) {
      labeller.visit([&](const auto& function) {
        has_vector_unit() ? label_in_vectors<T>(plane, labeller, function)
                          : label_rows<T>(plane, labeller, function);
      });
    });
  }
}

Supply labelling(std::span<const RawInput> arrays, const Roles& roles) {
  const int first = roles.labellers[0].role.slot;
  if (roles.stores_labels()) {
    return Supply::of(arrays[first]);
  }
  const std::uint64_t reads = ((std::uint64_t{1} << roles.labellers.size()) - 1) << first;
  return {arrays, reads, label, &roles, kokkos::sizes_of<std::int32_t>};
}

} // namespace

Supplies::Supplies(const Roles& roles, std::span<const Argument> inputs,
                   const Traversal& traversal) {
  for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
    std::construct_at(arrays_ + slot, inputs[slot], traversal);
  }
  supplies_[count_++] = numbers(arrays_, roles.type, roles.values, roles.factors);
  if (roles.weights.is_given()) {
    supplies_[count_++] = numbers(arrays_, roles.type, roles.weights);
  }
  if (roles.selects()) {
    supplies_[count_++] = selection({arrays_, inputs.size()}, roles);
  }
  if (!roles.labellers.empty()) {
    labels_ = labelling({arrays_, inputs.size()}, roles);
  }
}

} // namespace truefold::detail::table
