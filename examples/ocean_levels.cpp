// For each depth of an ocean field: the wet cells, their mean by area, and their extremes, all from
// one pass. The field is a .npy file of shape (depths, latitudes, longitudes), on a regular grid
// from pole to pole, in which land is NaN.
#include "npy_field.hpp"

#include <cmath>
#include <iomanip>
#include <iostream>
#include <numbers>

/// Brings one element to the host.
template <class T> T entry(const Array<T>& array, std::int64_t index) {
  return tf::reduce_1d(Array<T>(array.data() + index));
}

template <class T> void print_levels(const Array<const T>& field) {
  const std::int64_t latitudes = field.extent(1);
  Buffer cosines(Memory::host, latitudes * std::int64_t{sizeof(double)});
  // The cosine of the latitude is the sine of the angle from the pole.
  for (std::int64_t row = 0; row < latitudes; ++row) {
    reinterpret_cast<double*>(cosines.data())[row] = std::sin(
        std::numbers::pi * (static_cast<double>(row) + 0.5) / static_cast<double>(latitudes));
  }
  cosines = cosines.in(memory);
  // This shape broadcasts over the depths and the longitudes.
  const Array<const double> area(reinterpret_cast<const double*>(cosines.data()), {latitudes, 1});

  const auto [wet, mean, least, greatest] =
      tf::reduce_axis(tf::weighted(field, area), {1, 2},
                      tf::skip_nan(tf::fuse(tf::Count{}, tf::Mean{}, tf::Min{}, tf::Max{})));

  std::cout << "depth wet_cells mean minimum maximum\n";
  for (std::int64_t depth = 0; depth < field.extent(0); ++depth) {
    std::cout << depth << ' ' << entry(wet, depth) << ' ' << std::setprecision(14)
              << entry(mean, depth) << ' ' << std::setprecision(6) << entry(least, depth) << ' '
              << entry(greatest, depth) << '\n';
  }
  std::cout << "wet cells: " << tf::reduce_1d(wet) << '\n';
}

int main(int argc, char** argv) try {
  if (argc != 2) {
    throw std::invalid_argument("usage: ocean_levels FILE.npy");
  }
  with_field(argv[1], [](const auto& field) { print_levels(field); });
} catch (const std::exception& error) {
  std::cerr << "ocean_levels: " << error.what() << '\n';
  return 1;
}
