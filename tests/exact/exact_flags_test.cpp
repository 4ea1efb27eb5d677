// This file is compiled with -ffast-math, FMA contraction and nvcc's --use_fast_math, and linking
// with -ffast-math has set the CPU to flush subnormals.
#include <harness/exact_places.hpp>

#include <bit>
#include <cfenv>

using namespace tests;

namespace {

[[maybe_unused]] const bool starts_flushing = keeps_flushing = true;

/// Leaves the mode in which the program started only inside `flushing`.
class Modes {
public:
  Modes() {
    // Kokkos's threads inherit the mode.
    require_kokkos();
    std::fegetenv(&flushing_);
    stop_flushing();
  }
  Modes(const Modes&) = delete;
  Modes& operator=(const Modes&) = delete;
  ~Modes() { std::fesetenv(&flushing_); }

  template <class Call> auto flushing(const Call& call) const {
    std::fesetenv(&flushing_);
    const volatile float least = 0x1p-149F;
    const volatile float doubled = least + least;
    auto result = call();
    stop_flushing();
    REQUIRE(doubled == 0);
    return result;
  }

private:
  std::fenv_t flushing_{};
};

/// Every kind of hard row, and then subnormals alone.
template <class Check> void for_each_input(Type type, const Check& check) {
  for (const std::int64_t columns : {3, 2000}) {
    for (const Problem& shape : along_every_axis(type, Op::exact_sum, 3, columns)) {
      INFO(to_text(shape));
      check(shape, hard_values(type, shape, 1));
      check(shape, hard_row(type, Hardness::subnormal, shape.input.size(), 1));
    }
  }
}

/// No conversion in this file may flush the input.
template <class Tag> Elements elements_of(const Problem& shape, const Doubles& values) {
  const Elements elements(Memory::host, shape.type, shape.input);
  elements.buffer.fill(std::byte{0});
  for (std::int64_t position = 0; position < std::ssize(values); ++position) {
    write(shape.type, elements.origin(), shape.input.offset(position), values[position]);
  }
  return elements.in(Tag::engine().memory);
}

template <class Tag, class T> void check_compiled_here(const Modes& modes) {
  for_each_input(type_of<T>, [&](const Problem& shape, const Doubles& values) {
    const Doubles factors = hard_row(shape.type, Hardness::ordinary, std::ssize(values), 2);
    const Elements x = elements_of<Tag>(shape, values);
    const Elements y = elements_of<Tag>(shape, factors);
    const auto array = [&](const Elements& elements) {
      return typename Place<Tag>::template Array<T>(reinterpret_cast<T*>(elements.origin()),
                                                    shape.input.extents, shape.input.strides);
    };
    const auto [sums, means] = modes.flushing([&] {
      return reduced<Tag>(array(x), shape.axes,
                          tf::fuse(tf::ExactSum{}, tf::widened<double>(tf::ExactMean{})));
    });
    CHECK(difference(sums, rounded_sums(shape.type, shape, values)) == "");
    CHECK(difference(means, rounded_means(Type::f64, shape, values)) == "");
    CHECK(difference(modes.flushing([&] {
            return reduced<Tag>(tf::products(array(x), array(y)), shape.axes, tf::ExactSum{});
          }),
                     rounded_sums(shape.type, shape, values, factors)) == "");
  });
}

} // namespace

TEMPLATE_TEST_CASE("Compiling with fast math changes no bit of an exact result", "[exact][flags]",
                   ENGINES, TeamsOnHost) {
  require_mpfr();
#ifndef __FAST_MATH__
  FAIL("this file must be compiled with -ffast-math");
#endif
  const Modes modes;
  check_compiled_here<TestType, float>(modes);
  check_compiled_here<TestType, double>(modes);
}

TEMPLATE_TEST_CASE("Linking with -ffast-math changes no bit of an exact sum", "[exact][flags]",
                   ENGINES) {
  require_mpfr();
  const Engine& engine = TestType::engine();
  const Modes modes;
  for (const Type type : {Type::f32, Type::f64}) {
    for_each_input(type, [&](const Problem& shape, const Doubles& values) {
      const Elements x = elements_of<TestType>(shape, values);
      const std::vector<Number> sums =
          values_of(shape, modes.flushing([&] { return run(engine, shape, x); }));
      CHECK(difference(Doubles(sums.begin(), sums.end()), rounded_sums(type, shape, values)) == "");
    });
  }
}

TEST_CASE("skip_nan leaves out only the products that are truly NaN", "[exact][flags]") {
  const Modes modes;
  const auto dot = [&](const auto& x, const auto& y) {
    return modes.flushing([&] {
      return tf::reduce_1d(
          tf::products(tf::HostArray(x.data(), x.size()), tf::HostArray(y.data(), y.size())),
          tf::skip_nan(tf::ExactSum{}));
    });
  };
  const auto infinity = std::bit_cast<double>(std::uint64_t{0x7ff} << 52U);
  CHECK(difference(Doubles{dot(Doubles{0x1p-1074, 1}, Doubles{infinity, 1}),
                           dot(Doubles{0, 1}, Doubles{infinity, 1})},
                   {infinity, 1}) == "");
  const std::vector huge{Kokkos::complex<double>(0x1p512, 0x1p512)};
  CHECK(difference(Doubles{dot(huge, huge).real(), dot(huge, huge).imag()}, {0, infinity}) == "");
}

TEST_CASE("Fast math changes no bit of an accumulator's sum", "[exact][flags]") {
  require_mpfr();
  const Modes modes;
  for (std::uint64_t seed = 0; seed < std::uint64_t{4} * hardness_count; ++seed) {
    const Doubles values = hard_row(Type::f32, 20, seed);
    const std::vector<float> floats(values.begin(), values.end());
    const auto sum = modes.flushing([&] {
      tf::ExactAccumulator<float> total;
      for (const float value : floats) {
        total.add(value);
      }
      return std::vector{total.sum()};
    });
    CHECK(difference(sum, {rounded_sum(Type::f32, values)}) == "");
  }
}
