// Host calls from wherever a code with MPI, OpenMP and threads makes them.
#include <support/generators.hpp>
#include <support/memory.hpp>

#include <truefold/truefold.h>
#include <truefold/truefold.hpp>

#include <catch2/catch_session.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_exception.hpp>

#include <atomic>
#include <climits>
#include <numeric>
#include <set>
#include <thread>

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace {

namespace tf = truefold;
using Exec = Kokkos::DefaultHostExecutionSpace;
using Integers = std::vector<std::int64_t>;

/// What this machine's load seems to be.
std::atomic<int> load = 0;

void require_threads() {
#ifdef KOKKOS_ENABLE_CUDA
  if (int count = 0; cudaGetDeviceCount(&count) != cudaSuccess) {
    SKIP("this Kokkos was built for CUDA, and there is no usable GPU");
  }
#elif TRUEFOLD_DETAIL_KOKKOS_ON_GPU
  if (const std::string obstacle = support::gpu_obstacle(); !obstacle.empty()) {
    SKIP(obstacle);
  }
#endif
  if (!Kokkos::is_initialized()) {
    Kokkos::initialize();
  }
  if (Exec().concurrency() < 2) {
    SKIP("Kokkos has one thread");
  }
}

/// A seeded matrix of whole numbers that makes several tasks, and what loops give for it.
class Trial {
public:
  explicit Trial(std::uint64_t seed)
      : columns_(std::array{3, 12, 100, 700, 5000}.at(seed % 5)),
        rows_(static_cast<std::int64_t>(60000 + support::random_word(seed, 0) % 60000) / columns_),
        row_sums_(rows_), column_sums_(columns_), offsets_{0} {
    for (std::int64_t i = 0; i < rows_ * columns_; ++i) {
      const std::uint64_t word = support::random_word(seed + 1, i);
      values_.push_back(static_cast<double>(word % 1000003));
      fractions_.push_back(values_.back() / 7e5);
      keys_.push_back(static_cast<int>(i / columns_));
      row_sums_[i / columns_] += values_.back();
      column_sums_[i % columns_] += values_.back();
    }
    for (std::int64_t row = 1; row <= rows_; ++row) {
      offsets_.push_back(row * columns_);
    }
    rounded_sum_ = tf::reduce_1d(tf::HostArray(fractions_.data(), fractions_.size()));
  }

  /// Makes one call of each kind, and names those that were wrong. Any threads may do that at once.
  template <class Space = Exec> std::string faults(const Space& exec = {}) const try {
    std::string wrong;
    const auto check = [&](const char* call, bool is_right) { wrong += is_right ? "" : call; };
    const tf::HostArray x(values_.data(), {rows_, columns_});
    const tf::HostArray flat(values_.data(), values_.size());
    const double total = std::accumulate(values_.begin(), values_.end(), 0.0);
    check("sum; ", tf::reduce_1d(exec, x) == total);
    check("exact sum; ", tf::reduce_1d(exec, x, tf::ExactSum{}) == total);
    check("argmax; ", tf::reduce_1d(exec, x, tf::ArgMax{}) ==
                          std::ranges::max_element(values_) - values_.begin());
    check("bits; ", !std::is_same_v<Space, Exec> ||
                        tf::reduce_1d(exec, tf::HostArray(fractions_.data(), fractions_.size())) ==
                            rounded_sum_);

    std::vector<double> sums(rows_, -1);
    const tf::HostArray out(sums.data(), rows_);
    tf::reduce_axis(exec, x, out, 1);
    check("rows; ", sums == row_sums_);
    check(
        "new array; ",
        std::ranges::equal(column_sums_, std::span(tf::reduce_axis(exec, x, 0).data(), columns_)));
    const Kokkos::View<const double**, Kokkos::LayoutRight, Kokkos::HostSpace> view(
        values_.data(), rows_, columns_);
    check("new View; ",
          std::ranges::equal(column_sums_,
                             std::span(tf::reduce_axis(exec, view, 0).data(), columns_)));

    std::ranges::fill(sums, -1);
    tf::reduce_segments(exec, flat, tf::HostArray(offsets_.data(), offsets_.size()), out);
    check("segments; ", sums == row_sums_);
    std::ranges::fill(sums, -1);
    std::vector<int> unique(rows_);
    const std::int64_t runs = tf::reduce_by_key(exec, tf::HostArray(keys_.data(), keys_.size()),
                                                flat, tf::HostArray(unique.data(), rows_), out);
    check("keys; ", runs == rows_ && sums == row_sums_ && unique.back() == rows_ - 1);
    std::ranges::fill(sums, -1);
    tf::reduce_by_label(exec, flat, tf::HostArray(keys_.data(), keys_.size()), out);
    check("labels; ", sums == row_sums_);

#ifdef HAS_C_INTERFACE
    double norm = 0;
    const std::int64_t length = std::ssize(values_);
    const truefold_status status = truefold_reduce_1d(
        TRUEFOLD_NORM1, truefold_host_array(values_.data(), TRUEFOLD_DOUBLE, 1, &length, nullptr),
        truefold_host_array(&norm, TRUEFOLD_DOUBLE, 0, nullptr, nullptr), nullptr);
    check("from C; ", status == TRUEFOLD_SUCCESS && norm == total);
#endif
    return wrong;
  } catch (const std::exception& error) {
    return error.what();
  }

private:
  std::int64_t columns_;
  std::int64_t rows_;
  std::vector<double> values_;
  /// Their sum's last bits show the order of the additions.
  std::vector<double> fractions_;
  double rounded_sum_;
  std::vector<int> keys_;
  std::vector<double> row_sums_;
  std::vector<double> column_sums_;
  Integers offsets_;
};

/// `place(call)` runs `call()` at least `least` times, from wherever it likes.
template <class Place> void check_from(int least, const Place& place) {
  require_threads();
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    const Trial trial(seed);
    std::mutex mutex;
    std::string faults;
    int calls = 0;
    place([&]<class... Space>(const Space&... exec) {
      const std::string own = trial.faults(exec...);
      const std::lock_guard lock(mutex);
      faults += own;
      ++calls;
    });
    INFO("seed " << seed);
    const std::lock_guard lock(mutex);
    CHECK(calls >= least);
    CHECK(faults == "");
    CHECK(trial.faults() == "");
  }
}

/// Calls `note()` for each element of a sum that makes several tasks.
template <class Note> double sum_of_ones(const Note& note) {
  return tf::reduce_1d(Exec(), tf::generated([&](std::int64_t i) { return note(i), 1.0; }, 400000));
}

} // namespace

// libgomp shrinks a dynamic team by the machine's load.
extern "C" int getloadavg(double* averages, int count) noexcept {
  std::fill_n(averages, count, load.load());
  return count;
}

TEST_CASE("An ordinary call goes through Kokkos, on all of its threads", "[hybrid]") {
  require_threads();
  static std::vector<std::string> kernels;
  Kokkos::Tools::Experimental::set_begin_parallel_for_callback(
      [](const char* label, std::uint32_t /*device*/, std::uint64_t* /*id*/) {
        kernels.emplace_back(label);
      });
  std::vector<std::thread::id> readers(400000);
  CHECK(sum_of_ones([&](std::int64_t i) { readers[i] = std::this_thread::get_id(); }) == 400000);
  Kokkos::Tools::Experimental::set_begin_parallel_for_callback(nullptr);
  CHECK(kernels == std::vector<std::string>{"truefold::reduce_1d"});
  CHECK(std::ssize(std::set(readers.begin(), readers.end())) == Exec().concurrency());
}

TEST_CASE("An exception from the user's function on any thread reaches the caller", "[hybrid]") {
  require_threads();
  for (const std::int64_t bad : {0, 399999}) {
    CHECK_THROWS_MATCHES(sum_of_ones([&](std::int64_t i) {
                           return i == bad ? throw std::domain_error("no value") : 0;
                         }),
                         std::domain_error, Catch::Matchers::Message("no value"));
  }
}

TEST_CASE("Any threads of the program may call, several at a time", "[hybrid][threads]") {
  check_from(9, [](const auto& call) {
    std::jthread([&] { call(); }).join();
    std::vector<std::jthread> threads;
    threads.reserve(3);
    for (int thread = 0; thread < 3; ++thread) {
      threads.emplace_back([&] { call(), call(); });
    }
    call(), call();
  });
}

TEST_CASE("A call is right inside a host kernel of Kokkos", "[hybrid]") {
  check_from(6, [](const auto& call) {
    Kokkos::parallel_for(Kokkos::RangePolicy<Exec>(0, 6), [&](int /*i*/) { call(); });
  });
  check_from(5, [](const auto& call) {
    int count = 0;
    Kokkos::parallel_reduce(
        Kokkos::RangePolicy<Exec>(0, 5), [&](int /*i*/, int& own) { call(), ++own; }, count);
    CHECK(count == 5);
  });
#if KOKKOS_VERSION >= 40400
  check_from(2, [](const auto& call) {
    const auto halves = Kokkos::Experimental::partition_space(Exec(), 1, 1);
    Kokkos::parallel_for(Kokkos::RangePolicy<Exec>(halves[0], 0, 2), [&](int /*i*/) { call(); });
  });
#endif
#ifdef KOKKOS_ENABLE_SERIAL
  check_from(2, [](const auto& call) {
    Kokkos::parallel_for(Kokkos::RangePolicy<Kokkos::Serial>(0, 1),
                         [&](int /*i*/) { call(), call(Kokkos::Serial()); });
  });
#endif
}

TEST_CASE("A kernel may wait for another thread's call", "[hybrid][threads]") {
  check_from(1, [](const auto& call) {
    Kokkos::parallel_for(Kokkos::RangePolicy<Exec>(0, 1),
                         [&](int /*i*/) { std::jthread([&] { call(); }).join(); });
  });
}

TEST_CASE("The user's function may itself make a call", "[hybrid]") {
  check_from(2, [](const auto& call) {
    CHECK(sum_of_ones([&](std::int64_t i) { return i % 399999 == 0 ? call() : void(); }) == 400000);
  });
}

#ifdef KOKKOS_ENABLE_OPENMP

TEST_CASE("One thread of an OpenMP region may call", "[hybrid]") {
  check_from(4, [](const auto& call) {
#pragma omp parallel
    {
      if (omp_get_thread_num() == 0) {
        call();
      }
#pragma omp barrier
#pragma omp single
      {
        call();
#pragma omp task
        call();
      }
    }
#pragma omp parallel if (false)
    call();
  });
}

TEST_CASE("Every thread of an OpenMP region may call at once", "[hybrid]") {
  const auto in_loop = [](const auto& call) {
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < 8; ++i) {
      call();
    }
  };
  check_from(8, in_loop);
  const int levels = omp_get_max_active_levels();
  omp_set_max_active_levels(2);
  check_from(8, in_loop);
  omp_set_max_active_levels(levels);
}

TEST_CASE("A call is right after the program has changed the number of threads", "[hybrid]") {
  check_from(6, [](const auto& call) {
    const int usual = omp_get_max_threads();
    for (const int threads : {1, 3, 7}) {
      omp_set_num_threads(threads);
      call();
#pragma omp parallel if (false)
      call();
    }
    omp_set_num_threads(usual);
  });
}

TEST_CASE("A call is right when its team is smaller than Kokkos expects", "[hybrid]") {
  int smallest_team = INT_MAX;
  check_from(4, [&](const auto& call) {
    const auto cores = omp_get_num_procs();
    omp_set_dynamic(1);
    for (const int busy : {0, cores - 3, cores - 2, cores - 1}) {
      load = std::max(busy, 0);
      call();
#pragma omp parallel
#pragma omp single
      smallest_team = std::min(smallest_team, omp_get_num_threads());
    }
    omp_set_dynamic(0);
  });
  if (smallest_team >= Exec().concurrency()) {
    SKIP("this OpenMP did not shrink its teams");
  }
}

#endif

int main(int argc, char** argv) {
  const int status = Catch::Session().run(argc, argv);
  if (Kokkos::is_initialized()) {
    Kokkos::finalize();
  }
  return status;
}
