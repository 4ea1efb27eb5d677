// From the run-time types and operators to the C++ ones.
#pragma once

#include "engine.hpp"

#include <truefold/half.hpp>
#include <truefold/operators.hpp>

#include <tuple>

namespace support {

/// Both in the order of their enumerations.
template <Type type>
using Element =
    std::tuple_element_t<static_cast<std::size_t>(type),
                         std::tuple<bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t,
                                    std::int32_t, std::uint32_t, std::int64_t, std::uint64_t,
                                    truefold::half, truefold::bfloat16, float, double>>;
template <Op op>
using Operator = std::tuple_element_t<
    static_cast<std::size_t>(op),
    std::tuple<truefold::Sum, truefold::Prod, truefold::Min, truefold::Max, truefold::ArgMin,
               truefold::ArgMax, truefold::Mean, truefold::Variance, truefold::StdDev,
               truefold::Norm1, truefold::Norm2, truefold::NormInf, truefold::LogSumExp,
               truefold::ExactSum, truefold::CountNonzero, truefold::Any, truefold::All,
               truefold::BitAnd, truefold::BitOr, truefold::BitXor>>;
template <Type type, Op op>
using Result = typename truefold::detail::ReducerFor<Operator<op>, Element<type>>::Result;

template <class Maker, Type type, Op op> void add_call([[maybe_unused]] Engine& engine) {
  if constexpr (is_built(type, op) && Maker::has(op)) {
    engine.makers[{type, op}] = Maker::template make<type, op>;
  }
}

/// Gives the engine `Maker::make<type, op>` for those of these operators that the maker has.
template <class Maker, Type type, Op... ops> bool add_calls(const Engine& engine) {
  (add_call<Maker, type, ops>(register_engine(engine)), ...);
  return true;
}

template <class Maker, Type type, std::size_t... Index>
bool add_numbered_calls(const Engine& engine, std::index_sequence<Index...> /*ops*/) {
  return add_calls<Maker, type, static_cast<Op>(Index)...>(engine);
}

template <class Maker, Type type> bool add_all_calls(const Engine& engine) {
  return add_numbered_calls<Maker, type>(engine, std::make_index_sequence<all_ops.size()>{});
}

} // namespace support
