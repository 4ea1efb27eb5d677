// Times reductions by label and histograms, beside their floor and their peers, and prints CSV.
// docs/performance.md has the method.
#include "label_peers.hpp"
#include "rows.hpp"
#include "timing.hpp"

#include <support/generators.hpp>
#include <support/threads.hpp>
#include <truefold/truefold.hpp>

#include <Kokkos_ScatterView.hpp>

#include <iostream>

namespace {

namespace tf = truefold;
using namespace bench;
using namespace support;

constexpr Memory memory = TRUEFOLD_DETAIL_HAS_GPU ? Memory::gpu : Memory::host;
template <class T>
using Array = std::conditional_t<memory == Memory::gpu, tf::DeviceArray<T>, tf::HostArray<T>>;

auto exec() {
#if TRUEFOLD_BACKEND_CUDA
  return tf::CudaStream(gpu_stream());
#else
  return std::conditional_t<memory == Memory::gpu, Kokkos::DefaultExecutionSpace,
                            Kokkos::DefaultHostExecutionSpace>();
#endif
}

template <class T> T* elements(const Buffer& buffer) { return reinterpret_cast<T*>(buffer.data()); }

template <class T, class ValueAt> Buffer made(std::int64_t size, const ValueAt& value_at) {
  Buffer buffer(Memory::host, size * std::int64_t{sizeof(T)});
  for_each_index(size, size,
                 [&](std::int64_t i) { elements<T>(buffer)[i] = static_cast<T>(value_at(i)); });
  return buffer;
}

double uniform(std::uint64_t seed, std::int64_t i) {
  return static_cast<double>(random_word(seed, i) >> 11U) * 0x1p-53;
}

/// Of both signs, and below 4.
double ordinary(std::int64_t i) { return 8 * uniform(1, i) * uniform(2, i) - 2; }

std::int64_t label_at(std::string_view spread, std::int64_t groups, std::int64_t i) {
  const std::uint64_t word = random_word(3, spread == "runs" ? i / 100 : i);
  return spread == "crowded" && word % 10 != 0 ? 0
                                               : static_cast<std::int64_t>((word >> 8U) % groups);
}

template <class T> std::function<void()> scatter_view_sums(const LabelledData<T>& data) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  const Kokkos::View<T*, Host> sums("sums", data.groups);
  return [data, sums, shares = Kokkos::Experimental::create_scatter_view(sums)]() mutable {
    Kokkos::View<T*, Host> total = sums;
    Kokkos::deep_copy(total, 0);
    shares.reset();
    Kokkos::parallel_for(Kokkos::RangePolicy<Host>(0, data.size), [&](std::int64_t i) {
      shares.access()(data.labels[i]) += data.values[i];
    });
    Kokkos::Experimental::contribute(total, shares);
  };
}

template <class T> class Cases {
public:
  explicit Cases(const RowOptions& options)
      : size_(std::int64_t{1} << options.log2_of_elements), options_(options) {}

  void run() {
    if (!options_.wants(sizeof(T) == 4 ? "f32," : "f64,")) {
      return;
    }
    const Buffer on_host = made<T>(size_, ordinary);
    const Buffer values = on_host.in(memory);
    Buffer wide(Memory::host, values.bytes());
    generate(Data::wide, sizeof(T) == 4 ? Type::f32 : Type::f64, 1, wide.data(), size_);
    wide = wide.in(memory);
    for (const std::int64_t groups : {12, 180, 1000, 1 << 16, 1 << 20}) {
      for (const char* spread : {"random", "runs", "crowded"}) {
        if (start(spread, groups)) {
          by_label(on_host, values, wide, spread, groups);
        }
      }
    }
    histograms();
    broadcast();
  }

private:
  void by_label(const Buffer& on_host, const Buffer& values, const Buffer& wide, const char* spread,
                std::int64_t groups) {
    const Buffer numbers =
        made<std::int32_t>(size_, [&](std::int64_t i) { return label_at(spread, groups, i); });
    const Buffer labels = numbers.in(memory);
    floor_ = floor_of(values) + floor_of(labels);
    const Buffer out(memory, groups * std::int64_t{sizeof(double)});
    const auto call = [&]<class Result>(const Buffer& x, const auto& op, Result /*type*/) {
      return [&, op] {
        tf::reduce_by_label(exec(), Array<const T>(elements<T>(x), size_),
                            Array<const std::int32_t>(elements<std::int32_t>(labels), size_),
                            Array<Result>(elements<Result>(out), groups), op);
      };
    };
    const auto check_first_sum = [&] {
      long double sum = 0;
      for (std::int64_t i = 0; i < size_; ++i) {
        sum += elements<std::int32_t>(numbers)[i] == 0 ? elements<T>(on_host)[i] : 0;
      }
      wait(memory);
      if (std::abs(*elements<T>(out.in(Memory::host)) - sum) > 1e-5 * (std::abs(sum) + 1)) {
        throw std::runtime_error("a sum is wrong");
      }
    };
    if (time("Sum", call(values, tf::Sum{}, T{}))) {
      check_first_sum();
    }
    time("Mean", call(values, tf::Mean{}, T{}));
    time("ExactSum", call(values, tf::ExactSum{}, T{}));
    time("ExactSum of wide data", call(wide, tf::ExactSum{}, T{}));
    time("Max", call(values, tf::Max{}, T{}));
    time("Variance", call(values, tf::Variance{}, T{}));
    time("ArgMax", call(values, tf::ArgMax{}, std::int64_t{}));
    const LabelledData<T> data{elements<T>(values), elements<std::int32_t>(labels), size_, groups};
    if constexpr (memory == Memory::host) {
      time("ScatterView", scatter_view_sums(data));
    } else if constexpr (TRUEFOLD_BACKEND_CUDA) {
      time("atomicAdd", atomic_sums(data));
    }
    floor_ = floor_of(labels);
    time("Count", call(values, tf::Count{}, std::int64_t{}));
  }

  void histograms() {
    const Buffer values = made<T>(size_, [](std::int64_t i) { return uniform(4, i); }).in(memory);
    floor_ = floor_of(values);
    for (const std::int64_t bins : {16, 256, 4096}) {
      start("bins", bins);
      const Buffer out(memory, bins * std::int64_t{sizeof(std::int64_t)});
      time("histogram", [&] {
        tf::histogram(exec(), tf::binned(Array<const T>(elements<T>(values), size_), 0, 1, bins),
                      Array<std::int64_t>(elements<std::int64_t>(out), bins));
      });
      if constexpr (memory == Memory::gpu && TRUEFOLD_BACKEND_CUDA) {
        time("DeviceHistogram", cub_histogram<T>({elements<T>(values), nullptr, size_, bins}));
      }
    }
  }

  /// Means of 12 months over 11 years at each point, and of 18 bands of latitude at each depth.
  void broadcast() {
    constexpr std::int64_t depths = 60;
    const std::int64_t points = std::max<std::int64_t>(size_ / 88, 1);
    const std::int64_t longitudes = std::max<std::int64_t>(points * 132 / (depths * 1080), 1);
    const Buffer values =
        made<T>(std::max(132 * points, depths * 1080 * longitudes), ordinary).in(memory);
    const Buffer months = made<std::int32_t>(132, [](std::int64_t i) { return i % 12; }).in(memory);
    const Buffer bands = made<std::int32_t>(1080, [](std::int64_t i) { return i / 60; }).in(memory);
    const Buffer out(memory, (12 * points + depths * 18) * std::int64_t{sizeof(T)});
    floor_ = floor_of(values);
    start("months", 12);
    time("Mean", [&] {
      tf::reduce_by_label(exec(), Array<const T>(elements<T>(values), {132, points}),
                          Array<const std::int32_t>(elements<std::int32_t>(months), {132, 1}),
                          Array<T>(elements<T>(out), {points, 12}), 0, tf::Mean{});
    });
    start("bands", 18);
    const auto in_bands = [&](const auto& op) {
      return [&, op] {
        tf::reduce_by_label(exec(), Array<const T>(elements<T>(values), {depths, 1080, longitudes}),
                            Array<const std::int32_t>(elements<std::int32_t>(bands), {1080, 1}),
                            Array<T>(elements<T>(out), {depths, 18}), {1, 2}, op);
      };
    };
    time("Mean", in_bands(tf::Mean{}));
    time("ExactSum", in_bands(tf::ExactSum{}));
    time("Variance", in_bands(tf::Variance{}));
  }

  static double floor_of(const Buffer& array) {
    if constexpr (memory == Memory::host) {
      return read_time_on_host(array.data(), array.bytes());
    } else {
      return read_time_on_gpu(array.data(), array.bytes(), array.bytes(), 1);
    }
  }

  /// Returns whether any of its rows is wanted.
  bool start(const char* spread, std::int64_t groups) {
    name_ = (sizeof(T) == 4 ? "f32," : "f64,") + (spread + ("," + std::to_string(groups))) + ",";
    return options_.wants(name_);
  }

  /// Returns whether the case was wanted.
  bool time(const char* what, const std::function<void()>& call) const {
    if (!options_.wants(name_ + what + ",")) {
      return false;
    }
    call();
    double microseconds = 0;
    if constexpr (memory == Memory::host) {
      microseconds = time_on_host([&](int /*copy*/) { call(); }, 1);
    } else {
      microseconds = time_on_gpu([&](int /*copy*/) { call(); }, 1);
    }
    print_row(name_ + what, microseconds, floor_);
    return true;
  }

  std::int64_t size_;
  const RowOptions& options_;
  std::string name_;
  double floor_ = 0;
};

} // namespace

int main(int argc, char** argv) try {
  int status = 0;
  const auto options =
      parse_row_options("Times reductions by label and histograms.", argc, argv, status);
  if (!options) {
    return status;
  }
  if (memory == Memory::gpu && !gpu_obstacle().empty()) {
    throw std::runtime_error(gpu_obstacle());
  }
  const Kokkos::ScopeGuard kokkos;
  std::cout << "type,labels,groups,call,microseconds,fraction_of_floor\n";
  Cases<float>(*options).run();
  Cases<double>(*options).run();
} catch (const std::exception& error) {
  std::cerr << "by_label: " << error.what() << '\n';
  return 1;
}
