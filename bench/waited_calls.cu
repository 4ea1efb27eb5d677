// Times the C++ calls that python_calls.py makes from Python, and prints CSV for its --cxx. Each
// time is by the host's clock, until the results are complete in an output that already exists.
#include "cases.hpp"
#include "timing.hpp"

#include <support/cuda_check.hpp>
#include <support/gpu.hpp>
#include <truefold/truefold.hpp>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <random>

namespace bench {
namespace {

namespace tf = truefold;
using support::check;

constexpr std::int64_t most_elements = std::int64_t{1} << 26;

template <class T> std::shared_ptr<T> on_gpu(std::int64_t count) {
  T* pointer = nullptr;
  check(cudaMalloc(&pointer, count * sizeof(T)), "cudaMalloc");
  return {pointer, cudaFree};
}

template <class T, class Result, class Op>
void time_calls(const std::string& name, const Op& op, double nan_share) {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> unit;
  std::vector<T> values(most_elements);
  std::ranges::generate(values, [&] { return unit(random) < nan_share ? NAN : unit(random); });
  const auto input = on_gpu<T>(most_elements);
  const auto output = on_gpu<Result>(most_elements / 2);
  check(cudaMemcpy(input.get(), values.data(), most_elements * sizeof(T), cudaMemcpyHostToDevice),
        "cudaMemcpy");
  for (const Case& shape : listed_cases()) {
    const support::DenseForm form = shape.form();
    const Timed call = [&](int /*copy*/) {
      tf::reduce_axis(tf::CudaStream(nullptr),
                      tf::DeviceArray<const T>(input.get(), {form.outer, form.length, form.inner}),
                      tf::DeviceArray<Result>(output.get(), {form.outer, form.inner}), 1, op);
      check(cudaStreamSynchronize(nullptr), "cudaStreamSynchronize");
    };
    if (shape.in_summary) {
      call(0);
      std::cout << name << ',' << joined({form.outer, form.length, form.inner}, 'x') << ','
                << time_on_host(call, 1) << '\n';
    }
  }
}

template <class T> void time_all(const std::string& type) {
  constexpr double nan_share = 0.01;
  time_calls<T, T>(type + ",sum", tf::Sum{}, 0);
  time_calls<T, T>(type + ",nanmean", tf::skip_nan(tf::Mean{}), nan_share);
  time_calls<T, T>(type + ",nanvar", tf::skip_nan(tf::Variance{}), nan_share);
  time_calls<T, std::int64_t>(type + ",argmax", tf::ArgMax{}, 0);
}

} // namespace
} // namespace bench

int main() try {
  if (!support::gpu_obstacle().empty()) {
    throw std::runtime_error(support::gpu_obstacle());
  }
  // Kokkos 3 would print its advice into the CSV.
  setenv("OMP_PROC_BIND", "false", 0);
  const Kokkos::ScopeGuard kokkos;
  std::cout << "type,op,shape,microseconds\n";
  bench::time_all<float>("float32");
  bench::time_all<double>("float64");
} catch (const std::exception& error) {
  std::cerr << "waited_calls: " << error.what() << '\n';
  return 1;
}
