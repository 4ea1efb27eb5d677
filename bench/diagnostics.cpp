// Times a model's diagnostics on Kokkos's default execution space, beside the loops that they
// replace or beside their floor, and prints CSV. docs/performance.md has the method.
#include "cases.hpp"
#include "rows.hpp"
#include "timing.hpp"

#include <truefold/truefold.hpp>

#include <iostream>

namespace bench {

namespace tf = truefold;
using Exec = Kokkos::DefaultExecutionSpace;
using Range = Kokkos::RangePolicy<Exec>;
template <class Data> using View = Kokkos::View<Data, Kokkos::LayoutRight, Exec>;
constexpr bool on_host = std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace>;
template <class T> using Array = std::conditional_t<on_host, tf::HostArray<T>, tf::DeviceArray<T>>;

/// By the host's clock. A GPU gets several calls in a row.
double time_of(const std::function<void()>& call) {
  constexpr int calls = on_host ? 1 : 10;
  const Timed several = [&](int /*copy*/) {
    for (int i = 0; i < calls; ++i) {
      call();
    }
    Exec().fence();
  };
  several(0);
  return time_on_host(several, 1) / calls;
}

/// Values from 1 to 2.
template <class T> View<T*> noise(std::int64_t size, unsigned seed) {
  const View<T*> values("values", size);
  Kokkos::parallel_for(
      Range(0, size), KOKKOS_LAMBDA(std::int64_t i) {
        const std::uint64_t word = (i + 1) * 0x9e3779b97f4a7c15U * (2 * seed + 1);
        values(i) = static_cast<T>(
            1 + static_cast<double>((word ^ word >> 29U) * 0xbf58476d1ce4e5b9U >> 11U) * 0x1p-53);
      });
  return values;
}

/// The time that it takes only to read so many bytes.
double floor_of(std::int64_t bytes) {
  const auto words = noise<float>(bytes / 4, 0);
  Exec().fence();
  const auto* const data = reinterpret_cast<const std::byte*>(words.data());
  if constexpr (on_host) {
    return read_time_on_host(data, bytes);
  } else {
    return read_time_on_gpu(data, bytes, bytes, 1);
  }
}

void expect_near(double found, double expected) {
  if (!(std::abs(found - expected) <= 1e-3 * std::abs(expected))) {
    throw std::runtime_error("a result is " + std::to_string(found) + ", not " +
                             std::to_string(expected));
  }
}

template <class Vector> double first_of(const Vector& values) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), Kokkos::subview(values, 0))();
}

/// A gas's mass, momenta and energy, and its kinetic energy in each direction.
template <class T> struct Gas {
  static constexpr int ghosts = 2;
  View<T****> u;
  T volume;

  KOKKOS_INLINE_FUNCTION auto operator()(std::int64_t k, std::int64_t j, std::int64_t i) const {
    const auto at = [&](int n) { return u(n, k + ghosts, j + ghosts, i + ghosts); };
    const T half = volume / (2 * at(0));
    return tf::values(volume * at(0), volume * at(1), volume * at(2), volume * at(3),
                      volume * at(4), half * at(1) * at(1), half * at(2) * at(2),
                      half * at(3) * at(3));
  }
};

/// The loop: by rows on a CPU, and by cells on a GPU.
template <class T> struct GasLoop {
  struct value_type {
    double sums[8];
  };
  Gas<T> gas;
  int side;

  KOKKOS_INLINE_FUNCTION void operator()(int number, value_type& total) const {
    const int row = on_host ? number : number / side;
    value_type own = total;
    for (int i = on_host ? 0 : number % side, end = on_host ? side : i + 1; i < end; ++i) {
      const auto [a, b, c, d, e, f, g, h] = gas(row / side, row % side, i);
      join(own, {{a, b, c, d, e, f, g, h}});
    }
    total = own;
  }
  KOKKOS_INLINE_FUNCTION void init(value_type& total) const { total = {}; }
  KOKKOS_INLINE_FUNCTION void join(value_type& total, const value_type& other) const {
    for (int i = 0; i < 8; ++i) {
      total.sums[i] += other.sums[i];
    }
  }
#if KOKKOS_VERSION < 30700
  void join(volatile value_type& total, const volatile value_type& other) const {
    join(const_cast<value_type&>(total), const_cast<const value_type&>(other));
  }
#endif
};

template <class T> void eight_sums(const std::string& name, std::int64_t size) {
  const auto side = static_cast<int>(std::cbrt(size));
  const int whole = side + 2 * Gas<T>::ghosts;
  const auto memory = noise<T>(std::int64_t{5} * whole * whole * whole, 1);
  const Gas<T> gas{View<T****>(memory.data(), 5, whole, whole, whole), 0.3F};
  typename GasLoop<T>::value_type expected{};
  const double loop = time_of([&] {
    Kokkos::parallel_reduce(Range(0, std::int64_t{side} * side * (on_host ? 1 : side)),
                            GasLoop<T>{gas, side}, expected);
  });
  print_row(name + "loop", loop, loop);
  const auto time = [&](const char* what, const auto& op) {
    double last = 0;
    print_row(name + what, time_of([&] {
                last =
                    std::get<7>(tf::reduce_1d(tf::generated(gas, side, side, side), tf::each(op)));
              }),
              loop);
    expect_near(last, expected.sums[7]);
  };
  time("Sum", tf::Sum{});
  time("ExactSum", tf::ExactSum{});
}

/// The floor reads the field and the mask, and reads and writes the states.
template <class T> void running_mean(const std::string& name, std::int64_t size) {
  const auto x = noise<T>(size, 2);
  const View<bool*> valid("valid", size);
  Kokkos::parallel_for(
      Range(0, size), KOKKOS_LAMBDA(std::int64_t i) { valid(i) = i % 1000 < 700; });
  const View<double*> sums("sums", size);
  const View<int*> counts("counts", size);
  auto mean = tf::running(x, tf::Mean{});
  const auto compare = [&](const std::string& what, std::int64_t bytes, const auto& input,
                           const auto& body) {
    const double own = time_of([&] { mean.add(input); });
    print_row(name + what + " beside the loop", own,
              time_of([&] { Kokkos::parallel_for(Range(0, size), body); }));
    print_row(name + what + " beside the floor", own, floor_of(size * bytes));
    expect_near(first_of(mean.results()), first_of(x));
  };
  compare("plain", sizeof(T) + 16, x, KOKKOS_LAMBDA(std::int64_t i) { sums(i) += x(i); });
  compare(
      "masked", sizeof(T) + 33, tf::masked(x, valid), KOKKOS_LAMBDA(std::int64_t i) {
        sums(i) += valid(i) ? x(i) : 0;
        counts(i) += valid(i) ? 1 : 0;
      });
}

/// With void for the operator, it is Kokkos's own nested reduction.
template <class T, class Op> struct ColumnSums {
  View<T**> q;
  View<T**> dp;
  View<T*> sums;

  KOKKOS_INLINE_FUNCTION void operator()(const Kokkos::TeamPolicy<Exec>::member_type& team) const {
    const int i = team.league_rank();
    const auto levels = static_cast<int>(q.extent(1));
    T sum = 0;
    if constexpr (std::is_void_v<Op>) {
      Kokkos::parallel_reduce(
          Kokkos::TeamVectorRange(team, levels), [&](int k, T& own) { own += q(i, k) * dp(i, k); },
          sum);
    } else {
      sum = tf::reduce_in_team(team, levels, [&](int k) { return q(i, k) * dp(i, k); }, Op{});
    }
    Kokkos::single(Kokkos::PerTeam(team), [&] { sums(i) = sum; });
  }
};

template <class T> void column_sums(const std::string& name, std::int64_t size) {
  constexpr int levels = 128;
  const auto columns = static_cast<int>(size / levels);
  const auto q = noise<T>(size, 3);
  const auto dp = noise<T>(size, 4);
  const View<T*> sums("sums", columns);
  for (const int threads : on_host ? std::vector{1} : std::vector{32, 128}) {
    const auto time = [&]<class Op>(std::type_identity<Op> /*op*/) {
      return time_of([&] {
        Kokkos::parallel_for(Kokkos::TeamPolicy<Exec>(columns, threads),
                             ColumnSums<T, Op>{View<T**>(q.data(), columns, levels),
                                               View<T**>(dp.data(), columns, levels), sums});
      });
    };
    const auto row = [&](const char* call) {
      return name + call + " in teams of " + std::to_string(threads);
    };
    const double nested = time(std::type_identity<void>{});
    const double expected = first_of(sums);
    print_row(row("nested"), nested, nested);
    print_row(row("Sum"), time(std::type_identity<tf::Sum>{}), nested);
    expect_near(first_of(sums), expected);
    print_row(row("ExactSum"), time(std::type_identity<tf::ExactSum>{}), nested);
    expect_near(first_of(sums), expected);
  }
}

/// On the large shapes, whatever the size that was asked for. The floor counts the outputs too.
template <class T> void correlations(const std::string& name, std::int64_t /*size*/) {
  std::vector<Case> shapes = listed_cases();
  std::erase_if(shapes, [](const Case& own) { return !own.in_summary; });
  const std::int64_t most = std::ranges::max(shapes, {}, &Case::span).span();
  const auto x = noise<T>(most, 5);
  const auto y = noise<T>(most, 6);
  const View<T*> out("out", most / 2);
  const double each = floor_of(2 * most * std::int64_t{sizeof(T)}) / static_cast<double>(2 * most);
  double logarithms = 0;
  for (const Case& shape : shapes) {
    const auto [outer, length, inner] = shape.form();
    const double own = time_of([&, extents = std::array{outer, length, inner}] {
      tf::reduce_axis(
          Exec(), tf::zipped(Array<const T>(x.data(), extents), Array<const T>(y.data(), extents)),
          Array<T>(out.data(), {extents[0], extents[2]}), 1, tf::Correlation{});
    });
    const double floor = each * static_cast<double>(outer * inner * (2 * length + 1));
    print_row(name + joined({outer, length, inner}, 'x'), own, floor);
    logarithms += std::log(floor / own);
  }
  std::cout << name << "geometric mean,,"
            << std::exp(logarithms / static_cast<double>(shapes.size())) << '\n';
}

template <class T> void time_all(const std::string& type, const RowOptions& options) {
  using Family = std::pair<const char*, void (*)(const std::string&, std::int64_t)>;
  for (const auto& [family, time] :
       {Family{",eight,", eight_sums<T>}, Family{",running,", running_mean<T>},
        Family{",team,", column_sums<T>}, Family{",correlation,", correlations<T>}}) {
    if (options.wants(type + family)) {
      time(type + family, std::int64_t{1} << options.log2_of_elements);
    }
  }
}

} // namespace bench

int main(int argc, char** argv) try {
  int status = 0;
  const auto options = bench::parse_row_options("Times a model's diagnostics.", argc, argv, status);
  if (!options) {
    return status;
  }
  if (!bench::on_host && !support::gpu_obstacle().empty()) {
    throw std::runtime_error(support::gpu_obstacle());
  }
  const Kokkos::ScopeGuard kokkos;
  std::cout << "type,case,call,microseconds,speed_over_peer\n";
  bench::time_all<float>("f32", *options);
  bench::time_all<double>("f64", *options);
} catch (const std::exception& error) {
  std::cerr << "diagnostics: " << error.what() << '\n';
  return 1;
}
