#include <truefold/backends/kokkos/host/steps/second_pass.hpp>
#include <truefold/detail/arch/traps.hpp>
#include <truefold/detail/exact/methods.hpp>

namespace truefold::detail::kokkos {

SecondPass::SecondPass(Worker& worker, std::atomic<bool>& has_failed)
    : worker_(worker), has_failed_(has_failed) {
  if (worker.loops.exact != nullptr) {
    worker.review.emplace(*this);
    if (!has_default_arithmetic()) {
      has_failed_ = true;
    }
  }
}

void SecondPass::operator()(void* results, std::int64_t first, int count, int columns) const {
  worker_.loops.traits.result_bytes == sizeof(float)
      ? review(static_cast<float*>(results), first, count, columns)
      : review(static_cast<double*>(results), first, count, columns);
}

template <class Number>
void SecondPass::review(Number* results, std::int64_t first, int count, int columns) const {
  // With more in doubt than one in so many, the exact loops take all outputs sooner.
  constexpr std::int64_t rarity = 4;
  // Not is_doubtful, which compares more bits than the oldest vector units can.
  constexpr auto low_bits = static_cast<std::uint32_t>(doubt_bits<Number>);
  int suspects = 0;
  for (int i = 0; i < count; ++i) {
    const auto bits = from_bits<typename FloatFormat<Number>::Bits>(results[i]);
    suspects += static_cast<std::uint32_t>(bits) == low_bits ? 1 : 0;
  }
  credit_ += count;
  const std::int64_t length = worker_.job.shape.length();
  for (int i = 0, each = count / columns; suspects > 0 && i < count && !has_failed_; ++i) {
    if (!is_doubtful(results[i])) {
      continue;
    }
    credit_ -= rarity;
    if (credit_ < -worker_.job.shape.outputs() / (rarity * rarity)) {
      has_failed_ = true;
      return;
    }
    const Loops& loops = *worker_.loops.exact;
    exact_ = exact_ ? std::move(exact_) : std::make_unique<Exact>(worker_.job, loops);
    exact_->worker.fill(exact_->state, 1);
    exact_->reader.take(exact_->state, first + i / each + std::int64_t{i % each} * columns, 1, 0,
                        length);
    loops.finalize(loops.reducer, exact_->state, 1, length, results + i);
  }
}

} // namespace truefold::detail::kokkos
