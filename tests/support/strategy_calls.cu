// The classic strategies, on the sums and on one operator for each other kind of state.
#include "truefold_calls.hpp"

namespace support {
namespace {

namespace strategy = truefold::strategy;

template <class Strategy> bool add(const char* name) {
  using Calls = TruefoldCalls<OnGpu, Strategy>;
  const Engine engine{name, Memory::gpu, Accuracy::loose,
                      truefold::detail::WholeArrayStrategy<Strategy> ? unless_whole : nullptr};
  if constexpr (!std::is_same_v<Strategy, strategy::AtomicAdd>) {
    add_calls<Calls, Type::f32, Op::argmax>(engine);
    add_calls<Calls, Type::i8, Op::min>(engine);
  }
  return add_calls<Calls, Type::f32, Op::sum>(engine) &&
         add_calls<Calls, Type::f64, Op::sum, Op::mean>(engine) &&
         add_calls<Calls, Type::i32, Op::sum>(engine);
}

const bool added = add<strategy::AtomicAdd>("atomic_add") &&
                   add<strategy::BlockTrees>("block_trees") &&
                   add<strategy::OneBlock>("one_block") && add<strategy::OneWarp>("one_warp") &&
                   add<strategy::OneBlockShuffle>("one_block_shuffle") &&
                   add<strategy::TransposedColumns>("transposed_columns") &&
                   add<strategy::UncoalescedColumns>("uncoalesced_columns") &&
                   add<strategy::PlainDivision>("plain_division");

} // namespace
} // namespace support
