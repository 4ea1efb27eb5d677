// CUB's best call for a flat array or for rows. Compiled once for each SUPPORT_TYPE.
#include "cuda_check.hpp"
#include "typed.hpp"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/version.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>

#include <limits>

#if CUB_VERSION >= 300200
#include <cuda/iterator>
using cuda::make_tabulate_output_iterator;
#else
#include <thrust/iterator/tabulate_output_iterator.h>
using thrust::make_tabulate_output_iterator;
#endif

namespace support {
namespace {

std::string unless_rows(const Problem& problem) {
  const auto form = dense_form(problem);
  if (!form || form->inner != 1) {
    return "reduces only along the contiguous axis";
  }
  if (problem.op == Op::exact_sum && (form->outer > 1 || problem.to_host)) {
    return "its reproducible sum is flat only";
  }
  return problem.input.size() > 0 && problem.input.size() <= std::numeric_limits<int>::max()
             ? ""
             : "built for 1 to 2^31 - 1 elements";
}

struct RowStart {
  int length;
  __host__ __device__ int operator()(int row) const { return row * length; }
};
/// CUB gives a pair of the position and the value, of a type that depends on its version.
struct StorePosition {
  std::int64_t* positions;
  template <class Pair>
  __host__ __device__ void operator()(std::ptrdiff_t row, const Pair& pair) const {
    const auto& [position, value] = pair;
    positions[row] = position;
  }
};
template <class Out> struct Divided {
  Out count;
  __host__ __device__ Out operator()(Out sum) const { return sum / count; }
};

/// One reduction of `rows` rows, in CUB's form: with null scratch it only sets `bytes`.
template <class T> struct Rows {
  void* scratch;
  std::size_t& bytes;
  const T* input;
  int rows;
  int length;

  /// `call` gets the row offsets, or the row length where CUB has the faster call for equal rows.
  template <class Segmented> cudaError_t segmented(const Segmented& call) const {
#if CUB_VERSION >= 300100
    return call(length);
#else
    const auto starts =
        thrust::make_transform_iterator(thrust::counting_iterator<int>(0), RowStart{length});
    return call(starts, starts + 1);
#endif
  }

  template <class Output, class Join, class Value>
  cudaError_t reduce(Output output, Join join, Value identity) const {
    if (rows == 1) {
      return cub::DeviceReduce::Reduce(scratch, bytes, input, output, length, join, identity,
                                       gpu_stream());
    }
    return segmented([&](auto... extent) {
      return cub::DeviceSegmentedReduce::Reduce(scratch, bytes, input, output, rows, extent...,
                                                join, identity, gpu_stream());
    });
  }

  template <bool Least> cudaError_t find(T* value, std::int64_t* position) const {
    const auto positions = make_tabulate_output_iterator(StorePosition{position});
    if constexpr (Least) {
      return rows == 1 ? cub::DeviceReduce::ArgMin(scratch, bytes, input, value, position, length,
                                                   gpu_stream())
                       : segmented([&](auto... extent) {
                           return cub::DeviceSegmentedReduce::ArgMin(
                               scratch, bytes, input, positions, rows, extent..., gpu_stream());
                         });
    } else {
      return rows == 1 ? cub::DeviceReduce::ArgMax(scratch, bytes, input, value, position, length,
                                                   gpu_stream())
                       : segmented([&](auto... extent) {
                           return cub::DeviceSegmentedReduce::ArgMax(
                               scratch, bytes, input, positions, rows, extent..., gpu_stream());
                         });
    }
  }

  template <Op op, class Out> cudaError_t run(Out* output, T* spare) const {
    if constexpr (op == Op::sum) {
      return reduce(output, cuda::std::plus<>{}, Out{0});
    } else if constexpr (op == Op::prod) {
      return reduce(output, cuda::std::multiplies<>{}, Out{1});
    } else if constexpr (op == Op::mean) {
      return reduce(
          thrust::make_transform_output_iterator(output, Divided<Out>{static_cast<Out>(length)}),
          cuda::std::plus<>{}, Out{0});
    } else if constexpr (op == Op::min) {
      return reduce(output, cuda::minimum<>{}, std::numeric_limits<T>::max());
    } else if constexpr (op == Op::max) {
      return reduce(output, cuda::maximum<>{}, std::numeric_limits<T>::lowest());
    } else if constexpr (op == Op::any) {
      return reduce(output, cuda::std::logical_or<>{}, false);
    } else if constexpr (op == Op::all) {
      return reduce(output, cuda::std::logical_and<>{}, true);
    } else if constexpr (op == Op::bit_and) {
      return reduce(output, cuda::std::bit_and<>{}, Out{-1});
    } else if constexpr (op == Op::bit_or) {
      return reduce(output, cuda::std::bit_or<>{}, Out{0});
    } else if constexpr (op == Op::bit_xor) {
      return reduce(output, cuda::std::bit_xor<>{}, Out{0});
    } else {
      return find<op == Op::argmin>(spare, output);
    }
  }
};

struct CubCalls {
  static constexpr bool has(Op op) { return op <= Op::mean || op >= Op::any; }

  template <Type type, Op op> static Call make(const Problem& problem) {
    using T = Element<type>;
    using Out = Result<type, op>;
    const DenseForm form = dense_form(problem).value();
    const auto rows = static_cast<int>(form.outer);
    const auto length = static_cast<int>(form.length);
    std::size_t bytes = 0;
    check(Rows<T>{nullptr, bytes, nullptr, rows, length}.template run<op, Out>(nullptr, nullptr),
          "CUB");

    const Buffer scratch(Memory::gpu, static_cast<std::int64_t>(bytes) + 1);
    const Buffer spare(Memory::gpu, sizeof(T));
    const Buffer result(Memory::gpu, sizeof(Out));
    return [=, to_host = problem.to_host](const void* input, void* output) mutable {
      const Rows<T> call{scratch.data(), bytes, static_cast<const T*>(input), rows, length};
      check(call.template run<op>(static_cast<Out*>(to_host ? result.data() : output),
                                  reinterpret_cast<T*>(spare.data())),
            "CUB");
      if (to_host) {
        check(cudaMemcpyAsync(output, result.data(), sizeof(Out), cudaMemcpyDeviceToHost,
                              gpu_stream()),
              "cudaMemcpyAsync");
        wait(Memory::gpu);
      }
    };
  }
};

const bool added =
    add_all_calls<CubCalls, Type::SUPPORT_TYPE>({"cub", Memory::gpu, Accuracy::loose, unless_rows});

} // namespace
} // namespace support
