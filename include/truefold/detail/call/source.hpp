// What a call reduces: an array, or an expression whose leaves are arrays.
#pragma once

#include <truefold/detail/call/arrays.hpp>
#include <truefold/detail/job/formula.hpp>

#include <algorithm>
#include <tuple>

namespace truefold::detail {

template <class Step, class... Children> struct Expression {
  Step step;
  std::tuple<Children...> children;
};

/// The step that calls the user's function.
template <class Function> struct Apply {
  Function function;
};

template <class Source> struct SourceTraits {
  using Element = ValueOf<Source>;
};
template <class Source> using ElementOf = typename SourceTraits<Source>::Element;

template <class Step, class... Ts> struct StepResult : std::invoke_result<Step, Ts...> {};
template <class Function, class... Ts>
struct StepResult<Apply<Function>, Ts...>
    : std::decay<std::invoke_result_t<const Function&, const AsArgument<Ts>&...>> {};

template <class Step, class... Children> struct SourceTraits<Expression<Step, Children...>> {
  using Element = typename StepResult<Step, ElementOf<Children>...>::type;
};

template <class Source> inline constexpr bool is_expression = false;
template <class Step, class... Children>
inline constexpr bool is_expression<Expression<Step, Children...>> = true;
template <class Source>
concept AnySource = AnyArray<Source> || is_expression<Source>;

template <class T> inline constexpr bool is_tuple = false;
template <class... Ts> inline constexpr bool is_tuple<std::tuple<Ts...>> = true;

/// A std::tuple of references to the arrays in an expression, or in a tuple, from left to right.
template <class Tree> auto leaves_of(const Tree& tree) {
  if constexpr (is_expression<Tree>) {
    return leaves_of(tree.children);
  } else if constexpr (is_tuple<Tree>) {
    return std::apply([](const auto&... parts) { return std::tuple_cat(leaves_of(parts)...); },
                      tree);
  } else {
    return std::tie(tree);
  }
}
template <class Tree> using Leaves = decltype(leaves_of(std::declval<const Tree&>()));
template <class Tree> inline constexpr std::size_t leaf_count = std::tuple_size_v<Leaves<Tree>>;

/// The primary is the first leaf that is stored. It takes slot 0, and the others keep their order.
template <class References> struct Slots;
template <class... Arrays> struct Slots<std::tuple<const Arrays&...>> {
  static constexpr std::array<bool, sizeof...(Arrays)> stored{Stored<ValueOf<Arrays>>...};
  static constexpr auto primary = static_cast<int>(
      (std::find(stored.begin(), stored.end(), true) - stored.begin()) % stored.size());

  static constexpr int slot_of(int leaf) {
    return leaf == primary ? 0 : leaf + (leaf < primary ? 1 : 0);
  }
  static constexpr int leaf_in(int slot) {
    return slot == 0 ? primary : slot - (slot <= primary ? 1 : 0);
  }
};

template <std::size_t Slot, class Source> const auto& array_in(const Source& source) {
  return std::get<Slots<Leaves<Source>>::leaf_in(Slot)>(leaves_of(source));
}
template <std::size_t Slot, class Source>
using ArrayIn = std::decay_t<decltype(array_in<Slot>(std::declval<const Source&>()))>;

/// Kokkos complains, or aborts, if an execution space is made while it is not running.
template <class Source> auto default_exec(const char* call) {
  check_kokkos_is_running(call);
  return default_exec_of<ArrayIn<0, Source>>();
}

/// `First` counts the leaves of `Source` that lie to the left of `part`.
template <Side Where, class Source, std::size_t First, class Part>
auto formula_of(const Part& part);

template <Side Where, class Source, std::size_t First, class Step, class... Children,
          std::size_t... I>
auto formula_of_node(const Expression<Step, Children...>& node, std::index_sequence<I...> /*all*/) {
  constexpr auto leaves_before = [](int child) {
    return ((int{I} < child ? leaf_count<Children> : 0) + ...);
  };
  using Formulas = Tuple<decltype(formula_of<Where, Source, First + leaves_before(I)>(
      std::get<I>(node.children)))...>;
  const Formulas children{
      {formula_of<Where, Source, First + leaves_before(I)>(std::get<I>(node.children))}...};
  if constexpr (requires { node.step.function; }) {
    using Calling =
        Call<Sited<Where, decltype(node.step.function)>, ElementOf<Expression<Step, Children...>>>;
    return Formula<Calling, Formulas>{{{node.step.function}}, children};
  } else {
    return Formula<Step, Formulas>{node.step, children};
  }
}

template <Side Where, class Source, std::size_t First, class Part>
auto formula_of([[maybe_unused]] const Part& part) {
  if constexpr (is_expression<Part>) {
    return formula_of_node<Where, Source, First>(
        part, std::make_index_sequence<std::tuple_size_v<decltype(part.children)>>{});
  } else {
    return Operand<Slots<Leaves<Source>>::slot_of(First)>{};
  }
}

template <Side Where, class Source>
using FormulaOf = decltype(formula_of<Where, Source, 0>(std::declval<const Source&>()));

} // namespace truefold::detail
