// Each call must give one error, with the words in the comment above it.
#include <truefold/truefold.hpp>

namespace tf = truefold;

template <class Data> using View = Kokkos::View<Data, Kokkos::HostSpace>;

void misuse(const View<int**>& a, const View<std::int64_t*>& out, int* ints, std::int64_t* longs,
            double& total, const std::vector<double>& values) {
  const Kokkos::DefaultHostExecutionSpace host;
  // error: cannot reach the input's memory
  tf::reduce_1d(host, tf::DeviceArray(ints, 3));
  // error: cannot reach the output's memory. Pass an output beside the input
  tf::reduce_1d(host, a, tf::DeviceArray(longs));
  // error: cannot hold the operator's result
  tf::reduce_1d(host, a, tf::HostArray(ints));
  // error: cannot depend on a run-time list
  tf::reduce_axis(a, std::vector{0});
  // error: strategies are CUDA kernels
  tf::reduce_1d(a, tf::Sum{}, tf::strategy::OneWarp{});
  // error: has no weighted form
  tf::reduce_1d(tf::weighted(a, a), tf::Norm2{});
  // error: not an operator on the input's element type
  tf::reduce_1d(View<Kokkos::complex<float>*>(), tf::Max{});
  // error: would narrow the elements
  tf::reduce_1d(tf::HostArray(longs, 3), tf::fold(0, std::plus<>{}));
  // error: an ExactAccumulator takes numbers
  tf::ExactAccumulator<double>().add(tf::weighted(View<double*>(), View<double*>()));
  // error: or change their sign
  tf::reduce_1d(View<std::uint32_t*>(), tf::fold(0, std::plus<>{}));
  // error: write one such as 0.0
  tf::reduce_1d(a, tf::fold(0U, std::plus<>{}));
  // error: would change the sign of some elements
  tf::reduce_1d(View<std::uint32_t*>(), Kokkos::Max<int>(*ints));
  // error: write reduce_axis(exec, input, out, axes)
  tf::reduce_axis(a, out, 0, tf::Sum{});
  // error: takes an execution space first
  tf::reduce_axis(View<int***>(), out, {0, 1});
  // error: write each(op)
  tf::reduce_1d(tf::zipped(a, a), tf::Sum{});
  // error: write zipped(x, y)
  tf::reduce_1d(tf::products(a, a), tf::Correlation{});
  // error: one for each of the values
  tf::reduce_1d(tf::zipped(a, a, a), tf::each(tf::Sum{}, tf::Max{}));
  // error: make it from weighted(field, weights)
  tf::running(View<float*>(), tf::Mean{}).add(tf::weighted(View<float*>(), View<double*>()));
  // error: for running results of more precision
  tf::running(View<float*>(), tf::Mean{}).results(View<double*>());
  // error: labels are followed by the number of groups
  tf::reduce_by_label(a, a, tf::Mean{});
  // error: bins know their number
  tf::reduce_by_label(a, tf::binned(a, 0, 1, 2), 2);
  // error: such as std::vector is not an array
  tf::reduce_by_label(a, std::vector{0}, 2);
  // error: labels are integers
  tf::reduce_by_label(a, View<float*>(), 3);
  // error: write x = reduce_1d(input, op)
  tf::reduce_1d(host, a, total);
  // error: reduce_1d returns its result
  tf::reduce_1d(a, tf::Sum{}, total);
  // error: write truefold::HostArray(v.data(), v.size())
  total = tf::reduce_1d(values);
  // error: a container such as std::vector is not an array
  tf::reduce_axis(host, a, values, 0);
  // error: write reduce_axis(input, axes, op)
  tf::reduce_axis(a, tf::Mean{}, 0);
  // error: the axes come before the operator
  tf::reduce_axis(host, a, out, tf::Max{}, 0);
  // error: write masked(x, transformed(predicate, x))
  tf::reduce_1d(tf::masked(a, [](int x) { return x > 0; }));
  // error: weights are an array
  tf::reduce_1d(tf::weighted(a, 0.5));
  // error: write Sum{}, or fold(identity, function)
  tf::reduce_1d(a, std::plus<>{});
  // error: write reduce_1d(generated(function_of_i, n), Sum{})
  tf::reduce_1d(View<double*>(), [](int i, double& sum) { sum += i; });
  // error: takes one index for each extent, and returns the element
  tf::reduce_1d(tf::generated([](int j, int i, double& sum) { sum += j * i; }, 4, 5));
}
