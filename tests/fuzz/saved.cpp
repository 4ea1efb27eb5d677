// Any bytes as a saved state give one that can be read, merged and saved again, or an error.
#include <truefold/detail/store/running_states.hpp>
#include <truefold/detail/utility/host_memory.hpp>

#include <cstring>
#include <stdexcept>

namespace {

using namespace truefold;
using namespace truefold::detail;
using Bytes = std::vector<std::byte>;

/// One thread, without Kokkos.
struct Backend {
  template <class Work> void each(std::int64_t count, const Work& work) const {
    for (std::int64_t i = 0; i < count; ++i) {
      work(i);
    }
  }
} backend;

struct Place : RunningPlace {
  Place() : RunningPlace("truefold") {}
  void with_backend(const Argument& /*field*/, FunctionRef<void*> use) const override {
    use(&backend);
  }
  std::shared_ptr<void> allocate(std::size_t bytes) const override {
    return allocate_on_host(call, bytes);
  }
  void download(void* to, const void* from, std::size_t bytes) const override {
    std::memcpy(to, from, bytes);
  }
  void upload(void* to, const void* from, std::size_t bytes) const override {
    std::memcpy(to, from, bytes);
  }
} const place;

void require(bool holds) {
  if (!holds) {
    __builtin_trap();
  }
}

template <class Element, class Op>
void load(const Bytes& bytes, const AxisValues& extents, const Op& op) {
  using Kind = TypedKind<Backend, Element, Side::host, Op>;
  static const auto kind = std::make_shared<const Kind>(op);
  const RunningStates::Kind kinds[] = {kind};
  RunningStates states(place, row_major_layout(extents), kind);
  const Bytes empty = states.save(place);
  try {
    states.load(place, bytes, kinds,
                {bytes.size() % 2 == 0
                     ? std::nullopt
                     : std::optional(extents.size() == 1 ? AxisValues(-1) : extents)});
  } catch (const std::invalid_argument&) {
    return require(states.save(place) == empty);
  }
  const Bytes saved = states.save(place);
  states.load(place, saved, kinds, {});
  require(states.save(place) == saved);
  states.merge(place, states);
  const RunningArrays<typename Kind::R> arrays(states.memory());
  for (std::int64_t number = 0; number < arrays.size; ++number) {
    [[maybe_unused]] const volatile auto result =
        counted(kind->reducer).finalize(arrays.get(number), 0);
  }
}

void load_as_each_kind(const Bytes& bytes) {
  try {
    ExactTotal<1> total = load_total<1>("truefold", bytes);
    require(save_total("truefold", load_total<1>("truefold", save_total("truefold", total))) ==
            save_total("truefold", total));
    total.merge(total);
    [[maybe_unused]] const volatile double mean = total.result<double, true>();
  } catch (const std::invalid_argument&) { // NOLINT(bugprone-empty-catch)
  }
  load<double>(bytes, 2,
               fuse(Sum{}, Prod{}, Mean{}, ExactMean{}, Variance{1}, Min{}, ArgMax{}, ArgMin{},
                    Norm1{}, Norm2{}, NormInf{}, LogSumExp{}, Count{}, CountNonzero{}, Any{}, All{},
                    skip_nan(Mean{})));
  load<Weighted<float, float>>(bytes, {1, 2},
                               fuse(Sum{}, Mean{}, ExactSum{}, ExactMean{}, StdDev{}, Max{}));
  load<Values<double, double>>(bytes, {}, fuse(Covariance{1}, Correlation{}, each(Sum{}, Max{})));
  load<std::int64_t>(bytes, 2,
                     fuse(Sum{}, Prod{}, Mean{}, Variance{}, Max{}, BitAnd{}, BitOr{}, BitXor{},
                          Norm2{}, fold(std::int64_t{0}, std::bit_xor<>{})));
}

/// With the right size and checksum, without which hardly any input would reach the states.
Bytes mended(Bytes bytes) {
  const std::uint64_t size = bytes.size();
  std::memcpy(&bytes[12], &size, sizeof(size));
  std::uint32_t crc = ~0U;
  for (std::size_t i = 0; i < 8 * (size - 4); ++i) {
    crc ^= i % 8 == 0 ? std::to_integer<std::uint32_t>(bytes[i / 8]) : 0;
    crc = crc >> 1U ^ (crc & 1U) * 0xedb88320U;
  }
  crc = ~crc;
  std::memcpy(&bytes[size - 4], &crc, sizeof(crc));
  return bytes;
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::byte* data, std::size_t size) {
  const Bytes bytes(data, data + size);
  load_as_each_kind(size >= 24 && size % 16 != 7 ? mended(bytes) : bytes);
  return 0;
}
