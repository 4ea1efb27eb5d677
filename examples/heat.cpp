// A small heat model with a real one's diagnostics. Its output has the same bits on any number of
// ranks, and across a restart on another number.
//
//   heat STEPS [FOLDER]   runs up to that step. It resumes from the folder, and saves there
//
// Each flux is a multiple of 2^-20, so no addition rounds, and the budget must close exactly.
#include <truefold/mpi.hpp>

#include <charconv>
#include <cstdio>
#include <filesystem>
#include <fstream>

namespace tf = truefold;
namespace fs = std::filesystem;

constexpr int rows = 24;
constexpr int columns = 20;
constexpr int levels = 16;

using Exec = Kokkos::DefaultExecutionSpace;
using Field = Kokkos::View<double***, Kokkos::LayoutRight, Exec>;
using Map = Kokkos::View<double**, Kokkos::LayoutRight, Exec>;
using Team = Kokkos::TeamPolicy<Exec>::member_type;
using Total = tf::ExactAccumulator<double>;

KOKKOS_INLINE_FUNCTION double flux(double difference, double rate) {
  return static_cast<double>(static_cast<std::int64_t>(difference * rate * 0x1p20)) * 0x1p-20;
}

/// One rank's rows, with a ghost row on each side. The rows and the columns wrap round.
struct Model {
  int first;
  int count;
  Field t{"t", static_cast<std::size_t>(count + 2), columns, levels};
  Field next{"next", static_cast<std::size_t>(count + 2), columns, levels};
  Map heating{"heating", static_cast<std::size_t>(count), columns};
  int step = 0;

  auto inner() const {
    return Kokkos::subview(t, std::pair(1, count + 1), Kokkos::ALL, Kokkos::ALL);
  }
  auto surface() const { return Kokkos::subview(t, std::pair(1, count + 1), Kokkos::ALL, 0); }

  void exchange(int rank, int ranks) const {
    const auto copy = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), t);
    const auto send = [&](int from, int to, int way) {
      MPI_Sendrecv(&copy(from, 0, 0), columns * levels, MPI_DOUBLE, (rank + ranks + way) % ranks, 0,
                   &copy(to, 0, 0), columns * levels, MPI_DOUBLE, (rank + ranks - way) % ranks, 0,
                   MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    };
    send(count, 0, 1);
    send(1, count + 1, -1);
    Kokkos::deep_copy(t, copy);
  }

  /// A team takes a column, which mixes faster the warmer it is.
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const int j = team.league_rank() / columns + 1;
    const int i = team.league_rank() % columns;
    const double mean =
        tf::reduce_in_team(team, levels, [&](int k) { return t(j, i, k); }, tf::ExactMean{});
    const double sun = flux(((first + j) * 7 + i * 3 + step * 5) % 23 - mean, 0.3);
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, int{levels}), [&](int k) {
      const double own = t(j, i, k);
      const double mixing = mean > 1 ? 0.2 : 0.1;
      next(j, i, k) = own + flux(t(j - 1, i, k) - own, 0.1) + flux(t(j + 1, i, k) - own, 0.1) +
                      flux(t(j, (i + 1) % columns, k) - own, 0.1) +
                      flux(t(j, (i + columns - 1) % columns, k) - own, 0.1) +
                      (k > 0 ? flux(t(j, i, k - 1) - own, mixing) : sun) +
                      (k + 1 < levels ? flux(t(j, i, k + 1) - own, mixing) : 0);
    });
    Kokkos::single(Kokkos::PerTeam(team), [&] { heating(j - 1, i) = sun; });
  }
};

struct Moments {
  KOKKOS_INLINE_FUNCTION auto operator()(double t) const { return tf::values(t, t * t, t); }
};

struct Band {
  int first;
  KOKKOS_INLINE_FUNCTION int operator()(std::int64_t row, std::int64_t /*column*/) const {
    return static_cast<int>(first + row) / (rows / 3);
  }
};

void write_file(const fs::path& path, std::span<const std::byte> bytes) {
  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(path, std::ios::binary);
  file.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  file.close();
}

std::vector<std::byte> read_file(const fs::path& path) {
  std::vector<std::byte> bytes(fs::file_size(path));
  std::ifstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(path, std::ios::binary);
  file.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
  return bytes;
}

class Run {
public:
  Run(int rank, int ranks)
      : rank_(rank), ranks_(ranks),
        model_{first_row(rank, ranks), first_row(rank + 1, ranks) - first_row(rank, ranks)} {}

  void advance() {
    model_.exchange(rank_, ranks_);
    Kokkos::parallel_for(Kokkos::TeamPolicy<Exec>(model_.count * columns, Kokkos::AUTO), model_);
    std::swap(model_.t, model_.next);
    ++model_.step;
    supplied_.add(model_.heating);
    surface_.add(model_.surface());
    response_.add(tf::zipped(model_.surface(), model_.heating));
  }
  int step() const { return model_.step; }

  void print_budget() const {
    const auto [heat, squares, peak] =
        tf::mpi::reduce_1d(MPI_COMM_WORLD, tf::transformed(Moments{}, model_.inner()),
                           tf::each(tf::ExactSum{}, tf::ExactSum{}, tf::Max{}));
    Total held;
    held.add(model_.inner());
    auto [imbalance, supplied] = tf::mpi::merged(MPI_COMM_WORLD, held, supplied_);
    imbalance.subtract(supplied);
    if (rank_ == 0) {
      std::printf("step %d: heat %a, squares %a, peak %a, imbalance %g\n", step(), heat, squares,
                  peak, imbalance.sum());
    }
  }

  void print_climate() const {
    const auto [mean, peak] = surface_.results();
    const auto [means, peaks] = tf::mpi::reduce_by_label(
        MPI_COMM_WORLD, tf::zipped(mean, peak), tf::generated(Band{model_.first}, model_.count, 1),
        3, tf::each(tf::ExactMean{}));
    const double response =
        tf::mpi::reduce_1d(MPI_COMM_WORLD, response_.results(), tf::ExactMean{});
    const auto host_means = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), means);
    const auto host_peaks = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), peaks);
    for (int band = 0; band < 3 && rank_ == 0; ++band) {
      std::printf("band %d: mean %a, peak %a\n", band, host_means(band), host_peaks(band));
    }
    if (rank_ == 0) {
      std::printf("over time, the surface and its heating have the correlation %a\n", response);
    }
  }

  /// Each rank writes its own rows. The note of the step comes last, and names their files.
  void save(const fs::path& folder) const {
    fs::create_directories(folder);
    const auto t = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), model_.inner());
    write_file(part(folder, step(), rank_, "t"), std::as_bytes(std::span(t.data(), t.size())));
    write_file(part(folder, step(), rank_, "surface"), surface_.save());
    write_file(part(folder, step(), rank_, "response"), response_.save());
    write_file(part(folder, step(), rank_, "supplied"), supplied_.save());
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank_ == 0) {
      std::ofstream(folder / "latest") << step() << ' ' << ranks_ << '\n';
    }
  }

  /// Each rank takes its rows from the old ranks' files.
  void resume(const fs::path& folder) {
    int old_ranks = 0;
    if (!(std::ifstream(folder / "latest") >> model_.step >> old_ranks)) {
      throw std::runtime_error((folder / "latest").string() + " names no step");
    }
    std::vector<std::byte> whole;
    for (int old = 0; old < old_ranks; ++old) {
      const auto file = [&](const char* name) {
        return read_file(part(folder, step(), old, name));
      };
      std::ranges::copy(file("t"), std::back_inserter(whole));
      if (const int offset = first_row(old, old_ranks) - model_.first;
          offset < model_.count && first_row(old + 1, old_ranks) > model_.first) {
        surface_.load(file("surface"), {offset, 0});
        response_.load(file("response"), {offset, 0});
      }
      if (old % ranks_ == rank_) {
        supplied_.merge(Total::load(file("supplied")));
      }
    }
    constexpr std::size_t row_bytes = sizeof(double) * columns * levels;
    if (whole.size() != rows * row_bytes) {
      throw std::runtime_error("the temperatures in " + folder.string() + " are not whole");
    }
    const auto t = Kokkos::create_mirror_view(model_.t);
    std::memcpy(&t(1, 0, 0), &whole[model_.first * row_bytes], model_.count * row_bytes);
    Kokkos::deep_copy(model_.t, t);
  }

private:
  static int first_row(int rank, int ranks) { return rows * rank / ranks; }
  static fs::path part(const fs::path& folder, int step, int rank, const std::string& name) {
    return folder / (std::to_string(step) + "." + std::to_string(rank) + "." + name);
  }

  using Statistics = decltype(tf::fuse(tf::Mean{}, tf::Max{}));
  using Pairs = decltype(tf::zipped(Map(), Map()));

  int rank_;
  int ranks_;
  Model model_;
  /// All the heat that has come in through this rank's surface. The model starts with none.
  Total supplied_;
  tf::Running<Exec, Map, Statistics> surface_{Exec(), model_.heating};
  tf::Running<Exec, Pairs, tf::Correlation> response_{Exec(),
                                                      tf::zipped(model_.heating, model_.heating)};
};

int main(int argc, char** argv) try {
  int level = 0;
  int rank = 0;
  int ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const std::string_view text = argc > 1 ? argv[1] : "";
  int steps = 0;
  if (std::from_chars(text.begin(), text.end(), steps).ptr != text.end() || steps <= 0 ||
      argc > 3 || ranks > rows) {
    throw std::invalid_argument("usage: heat STEPS [FOLDER], on up to 24 ranks");
  }
  {
    const Kokkos::ScopeGuard kokkos;
    Run run(rank, ranks);
    if (argc == 3 && fs::exists(fs::path(argv[2]) / "latest")) {
      run.resume(argv[2]);
    }
    while (run.step() < steps) {
      run.advance();
      if (run.step() % 5 == 0) {
        run.print_budget();
      }
    }
    run.print_climate();
    if (argc == 3) {
      run.save(argv[2]);
    }
  }
  MPI_Finalize();
} catch (const std::exception& error) {
  std::fprintf(stderr, "heat: %s\n", error.what());
  MPI_Abort(MPI_COMM_WORLD, 1);
}
