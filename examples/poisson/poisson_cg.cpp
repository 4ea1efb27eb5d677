// Solves a Poisson problem on a square by conjugate gradients, with the rows spread over MPI ranks:
// once with exact dot products, and once with ordinary ones. The exact residuals have the same bits
// on any number of ranks, on a CPU and on a GPU.
//
// That needs the rest of the arithmetic to be the same everywhere too, so the build turns off the
// fusing of multiplications and additions, and Intel's loose floating-point model.
#include "vectors.hpp"

#include <truefold/mpi.hpp>

#include <bit>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <vector>

namespace tf = truefold;

/// A rank's rows of the grid. A vector has a row of zeros or of a neighbour's values on each side.
struct Strip {
  int n;
  int first_row;
  int rows;

  TRUEFOLD_FUNCTION std::int64_t at(int row, int column) const {
    return (row + std::int64_t{1}) * n + column;
  }
};

struct Vectors {
  Strip strip;
  /// The solution, the residual, the direction, and the matrix times that.
  double* x;
  double* r;
  double* p;
  double* q;
};

struct Start : Vectors {
  TRUEFOLD_FUNCTION void operator()(int row, int column) const {
    // A rough source that needs no library function.
    const std::int64_t i = strip.first_row + row;
    const std::int64_t j = column;
    const auto source = static_cast<double>((i * i + 3 * i * j + 7 * j) % 17 - 6) / 10;
    x[strip.at(row, column)] = 0;
    r[strip.at(row, column)] = p[strip.at(row, column)] = source;
  }
};

struct Multiply : Vectors {
  TRUEFOLD_FUNCTION void operator()(int row, int column) const {
    const std::int64_t k = strip.at(row, column);
    q[k] = 4 * p[k] - p[k - strip.n] - p[k + strip.n] - (column > 0 ? p[k - 1] : 0) -
           (column + 1 < strip.n ? p[k + 1] : 0);
  }
};

struct Step : Vectors {
  double alpha;
  TRUEFOLD_FUNCTION void operator()(int row, int column) const {
    const std::int64_t k = strip.at(row, column);
    x[k] += alpha * p[k];
    r[k] -= alpha * q[k];
  }
};

struct Turn : Vectors {
  double beta;
  TRUEFOLD_FUNCTION void operator()(int row, int column) const {
    const std::int64_t k = strip.at(row, column);
    p[k] = r[k] + beta * p[k];
  }
};

class Solver {
public:
  Solver(int n, int rank, int ranks)
      : rank_(rank), ranks_(ranks),
        strip_{n, n * rank / ranks, n * (rank + 1) / ranks - n * rank / ranks},
        size_(strip_.at(strip_.rows + 1, 0)), memory_(allocate(4 * size_)),
        v_{strip_, memory_.get(), memory_.get() + size_, memory_.get() + 2 * size_,
           memory_.get() + 3 * size_} {
    copy_values(v_.p, std::vector<double>(size_).data(), size_);
  }

  /// Returns the residual's norm at each iteration.
  template <class Op> std::vector<double> solve(Op sum, std::size_t most_iterations) const {
    for_each_cell(strip_.rows, strip_.n, Start{v_});
    double squared = dot(v_.r, v_.r, sum);
    std::vector<double> history{std::sqrt(squared)};
    while (history.back() > 1e-10 * history.front() && history.size() <= most_iterations) {
      exchange_rows(0, rank_ - 1, strip_.rows, rank_ + 1);
      exchange_rows(strip_.rows - 1, rank_ + 1, -1, rank_ - 1);
      for_each_cell(strip_.rows, strip_.n, Multiply{v_});
      for_each_cell(strip_.rows, strip_.n, Step{v_, squared / dot(v_.p, v_.q, sum)});
      const double next = dot(v_.r, v_.r, sum);
      for_each_cell(strip_.rows, strip_.n, Turn{v_, next / squared});
      squared = next;
      history.push_back(std::sqrt(squared));
    }
    return history;
  }

private:
  template <class Op> double dot(double* a, double* b, Op sum) const {
    const auto own_rows = [&](double* vector) {
      return Span(vector + strip_.n, {strip_.rows, strip_.n});
    };
    return tf::mpi::reduce_1d(MPI_COMM_WORLD, tf::products(own_rows(a), own_rows(b)), sum);
  }

  /// Sends one row of the direction to a neighbour, and gets one from the other.
  void exchange_rows(int sent, int to, int received, int from) const {
    const auto neighbour = [&](int rank) {
      return rank >= 0 && rank < ranks_ ? rank : MPI_PROC_NULL;
    };
    std::vector<double> row(strip_.n);
    if (neighbour(to) == to) {
      copy_values(row.data(), v_.p + strip_.at(sent, 0), strip_.n);
    }
    MPI_Sendrecv_replace(row.data(), strip_.n, MPI_DOUBLE, neighbour(to), 0, neighbour(from), 0,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (neighbour(from) == from) {
      copy_values(v_.p + strip_.at(received, 0), row.data(), strip_.n);
    }
  }

  int rank_;
  int ranks_;
  Strip strip_;
  std::int64_t size_;
  std::shared_ptr<double> memory_;
  Vectors v_;
};

struct Run {
  std::vector<double> history;
  double microseconds_each;

  template <class Op> Run(const Solver& solver, Op sum, int n) {
    solver.solve(sum, 3);
    const double start = MPI_Wtime();
    history = solver.solve(sum, std::size_t{20} * n);
    microseconds_each = 1e6 * (MPI_Wtime() - start) / static_cast<double>(history.size() - 1);
  }

  void print_residual(std::size_t iteration) const {
    iteration < history.size() ? std::printf("  %-23.16e", history[iteration])
                               : std::printf("  %-23s", "-");
  }

  void print_summary(const char* name) const {
    std::uint64_t digest = 0;
    for (const double residual : history) {
      digest =
          std::rotl((digest ^ std::bit_cast<std::uint64_t>(residual)) * 0x9e3779b97f4a7c15U, 31);
    }
    std::printf("%s: %zu iterations, history digest %016" PRIx64 ", %.1f us each\n", name,
                history.size() - 1, digest, microseconds_each);
  }
};

void print(const Run& exact, const Run& ordinary, std::size_t every) {
  std::printf("iteration  %-23s  %-23s  drift\n", "exact residual", "ordinary residual");
  for (std::size_t i = 0; i < std::max(exact.history.size(), ordinary.history.size()); i += every) {
    std::printf("%9zu", i);
    exact.print_residual(i);
    ordinary.print_residual(i);
    if (i < exact.history.size() && i < ordinary.history.size()) {
      std::printf("  %.1e", std::abs(ordinary.history[i] / exact.history[i] - 1));
    }
    std::printf("\n");
  }
  exact.print_summary("exact");
  ordinary.print_summary("ordinary");
  std::printf("exactness cost %.2f times the time of an iteration\n",
              exact.microseconds_each / ordinary.microseconds_each);
}

/// 0 unless the whole text is a number up to 30000.
int number_in(const char* text) {
  char* end = nullptr;
  const long value = std::strtol(text, &end, 10);
  return *end == '\0' && value > 0 && value <= 30000 ? static_cast<int>(value) : 0;
}

int main(int argc, char** argv) try {
  int level = 0;
  int rank = 0;
  int ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int n = argc > 1 ? number_in(argv[1]) : 256;
  const int every = argc > 2 ? number_in(argv[2]) : n / 4 + 1;
  if (argc > 3 || n < ranks || every == 0) {
    throw std::invalid_argument(
        "usage: poisson_cg [N [EVERY]], for N x N cells and a line for EVERY "
        "iterations. N lies between the number of ranks and 30000");
  }
  {
    const Kokkos::ScopeGuard kokkos;
    const Solver solver(n, rank, ranks);
    const Run exact(solver, tf::ExactSum{}, n);
    const Run ordinary(solver, tf::Sum{}, n);
    if (rank == 0) {
      std::printf("cells: %d x %d, ranks: %d, on the %s\n", n, n, ranks, machine);
      print(exact, ordinary, every);
    }
  }
  MPI_Finalize();
} catch (const std::exception& error) {
  std::fprintf(stderr, "poisson_cg: %s\n", error.what());
  MPI_Abort(MPI_COMM_WORLD, 1);
}
