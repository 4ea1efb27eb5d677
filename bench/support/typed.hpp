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
using Operator =
    std::tuple_element_t<static_cast<std::size_t>(op),
                         std::tuple<truefold::Sum, truefold::Prod, truefold::Min, truefold::Max,
                                    truefold::ArgMin, truefold::ArgMax, truefold::Mean>>;
template <Type type, Op op>
using Result = typename truefold::detail::ReducerFor<Operator<op>, Element<type>>::Result;

/// Gives the engine `Maker::make<type, op>` for these operators.
template <class Maker, Type type, Op... ops> bool add_calls(const Engine& engine) {
  ((register_engine(engine).makers[{type, ops}] = Maker::template make<type, ops>), ...);
  return true;
}

template <class Maker, Type type> bool add_all_calls(const Engine& engine) {
  return add_calls<Maker, type, Op::sum, Op::prod, Op::min, Op::max, Op::argmin, Op::argmax,
                   Op::mean>(engine);
}

} // namespace support
