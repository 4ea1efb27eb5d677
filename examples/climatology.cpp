// Means by label of a field in a .npy file, each from one call. NaNs are left out.
//
//   months   for a field of shape (months, latitudes, longitudes): each point's mean for each of
//            the 12 months of the year
//   bands    for one of shape (depths, latitudes, longitudes), from pole to pole: each depth's mean
//            for each band of 10 degrees
#include "npy_field.hpp"

#include <iomanip>
#include <iostream>

struct MonthOfYear {
  TRUEFOLD_FUNCTION int operator()(std::int64_t month, std::int64_t /*row*/,
                                   std::int64_t /*column*/) const {
    return static_cast<int>(month % 12);
  }
};

struct Latitude {
  double rows;
  TRUEFOLD_FUNCTION double operator()(std::int64_t row, std::int64_t /*column*/) const {
    return 180 * (static_cast<double>(row) + 0.5) / rows - 90;
  }
};

/// A line for each point or depth.
template <class T> void print(const Array<T>& means) {
  std::vector<T> values(means.size());
  support::copy_bytes(memory, reinterpret_cast<std::byte*>(values.data()), means.data(),
                      means.size() * std::int64_t{sizeof(T)});
  for (std::int64_t i = 0; i < means.size(); ++i) {
    std::cout << std::setprecision(7) << values[i]
              << ((i + 1) % means.extent(-1) == 0 ? '\n' : ' ');
  }
}

int main(int argc, char** argv) try {
  const std::string_view kind = argc == 3 ? argv[1] : "";
  if (kind != "months" && kind != "bands") {
    throw std::invalid_argument("usage: climatology months|bands FILE.npy");
  }
  with_field(argv[2], [&](const auto& field) {
    const auto mean = tf::skip_nan(tf::Mean{});
    if (kind == "months") {
      // The labels' shapes broadcast over the other axes.
      const auto months = tf::generated(MonthOfYear{}, field.extent(0), 1, 1);
      print(tf::reduce_by_label(field, months, 12, 0, mean));
    } else {
      const std::int64_t rows = field.extent(1);
      const auto latitude = tf::generated(Latitude{static_cast<double>(rows)}, rows, 1);
      print(tf::reduce_by_label(field, tf::binned(latitude, -90, 90, 18), {1, 2}, mean));
    }
  });
} catch (const std::exception& error) {
  std::cerr << "climatology: " << error.what() << '\n';
  return 1;
}
