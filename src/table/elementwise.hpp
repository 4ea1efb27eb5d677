// How each element of a GPU's temporary is worked out. A CPU can run this too, and so tests it.
#pragma once

#include "roles.hpp"

#include <truefold/detail/job/job.hpp>

#include <algorithm>

namespace truefold::detail::table {

/// An array whose elements are numbered as those of a temporary.
struct Numbered {
  /// Null for one that takes no part.
  const void* data = nullptr;
  std::int64_t origin = 0;
  IndexMap offsets = {};
  Type type = {};

  template <class Use> struct At {
    const Numbered& array;
    std::int64_t offset;
    const Use& use;
    template <class T> TRUEFOLD_FUNCTION auto operator()(T /*type*/) const {
      return use(static_cast<const T*>(array.data)[offset]);
    }
  };
  template <class Use> TRUEFOLD_FUNCTION auto visit(std::int64_t number, const Use& use) const {
    return with_type(type, At<Use>{*this, origin + offsets(number), use});
  }
};

/// Writes `count` elements of `bytes` each, from `Count` arrays.
template <std::size_t Count> struct Elementwise {
  Numbered arrays[Count];
  std::int64_t count = 1;
  int bytes;
  void* to = nullptr;

  /// `layout` becomes the temporary's: dense in the first array's order, and broadcast where all
  /// are.
  Elementwise(std::span<const Argument> inputs, const std::array<Role, Count>& roles,
              int element_bytes, Layout& layout)
      : bytes(element_bytes) {
    const Role& lead = *std::ranges::find_if(roles, &Role::is_given);
    layout = inputs[lead.slot].layout;
    Layout distinct;
    for (int axis = 0; axis < layout.rank(); ++axis) {
      distinct.extents.push_back(1);
      distinct.strides.push_back(0);
    }
    for (const AxisRange& range : Traversal(layout, AxisSet::all(layout.rank())).axes(true)) {
      if (range.extent == 0 || std::ranges::any_of(roles, [&](const Role& role) {
            return role.is_given() && inputs[role.slot].layout.strides[range.axis] != 0;
          })) {
        distinct.extents[range.axis] = range.extent;
        distinct.strides[range.axis] = count;
        count *= range.extent;
      }
    }
    layout.strides = distinct.strides;
    const Traversal order(distinct, AxisSet::all(layout.rank()));
    for (std::size_t i = 0; i < Count; ++i) {
      if (roles[i].is_given()) {
        const RawInput array(inputs[roles[i].slot], order);
        arrays[i] = {array.data, array.origin, IndexMap(array.shape.reduced), roles[i].type};
      }
    }
  }
};

struct WriteNumbers : Elementwise<2> {
  struct ToDouble {
    template <class T> TRUEFOLD_FUNCTION double operator()(T value) const {
      if constexpr (Floating<T>) {
        return exact_part<double>(value);
      } else {
        return static_cast<double>(value);
      }
    }
  };

  TRUEFOLD_FUNCTION void operator()(std::int64_t number) const {
    // A double holds the product of two floats, so that is rounded once.
    const double value = arrays[0].visit(number, ToDouble{}) *
                         (arrays[1].data != nullptr ? arrays[1].visit(number, ToDouble{}) : 1);
    if (bytes == sizeof(double)) {
      static_cast<double*>(to)[number] = value;
    } else {
      static_cast<float*>(to)[number] = static_cast<float>(value);
    }
  }
};

inline WriteNumbers write_numbers(std::span<const Argument> inputs, Type type, const Role& values,
                                  const Role& factors, Layout& layout) {
  return {{inputs, {values, factors}, type == Type::f64 ? 8 : 4, layout}};
}

struct WriteMask : Elementwise<4> {
  Missing values;
  Missing others;

  TRUEFOLD_FUNCTION void operator()(std::int64_t number) const {
    static_cast<std::uint8_t*>(to)[number] =
        drops(0, number, values) || drops(1, number, IsOff{}) || drops(2, number, others) ||
                drops(3, number, others)
            ? 0
            : 1;
  }

private:
  template <class Test>
  TRUEFOLD_FUNCTION bool drops(int array, std::int64_t number, const Test& test) const {
    return arrays[array].data != nullptr && arrays[array].visit(number, test);
  }
};

inline WriteMask write_mask(std::span<const Argument> inputs, const Roles& roles, Layout& layout) {
  const auto searched = [](const Role& role, const Missing& missing) {
    return missing.any() ? role : Role{};
  };
  return {{inputs,
           {searched(roles.values, roles.missing_values), roles.mask,
            searched(roles.factors, roles.missing_others),
            searched(roles.weights, roles.missing_others)},
           1,
           layout},
          roles.missing_values,
          roles.missing_others};
}

struct WriteLabels : Elementwise<max_group_rank> {
  Labeller labellers[max_group_rank];

  TRUEFOLD_FUNCTION void operator()(std::int64_t number) const {
    std::int32_t label = 0;
    for (int axis = 0; axis < max_group_rank && arrays[axis].data != nullptr; ++axis) {
      label =
          JointBin{labellers[axis].count}(label, labellers[axis].visit(Read{arrays[axis], number}));
    }
    static_cast<std::int32_t*>(to)[number] = label;
  }

private:
  struct Read {
    const Numbered& array;
    std::int64_t number;
    template <class Function>
    TRUEFOLD_FUNCTION std::int32_t operator()(const Function& function) const {
      return array.visit(number, function);
    }
  };
};

inline WriteLabels write_labels(std::span<const Argument> inputs, const Roles& roles,
                                Layout& layout) {
  std::array<Role, max_group_rank> own{};
  std::ranges::transform(roles.labellers, own.begin(), &Labeller::role);
  WriteLabels work{{inputs, own, sizeof(std::int32_t), layout}, {}};
  std::ranges::copy(roles.labellers, work.labellers);
  return work;
}

} // namespace truefold::detail::table
