#include "world.hpp"

#include <catch2/catch_session.hpp>

namespace tests {
namespace {

Traffic traffic;

void note(int count, MPI_Datatype type, MPI_Op op) {
  int size = 0;
  MPI_Type_size(type, &size);
  ++traffic.collectives;
  traffic.bytes += std::int64_t{count} * size;
  traffic.only_integer_sums &= type == MPI_INT64_T && op == MPI_SUM;
}

} // namespace

int own_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

int rank_count() {
  int count = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &count);
  return count;
}

Traffic take_traffic() { return std::exchange(traffic, {}); }

Share::Share(const Integers& whole, const Integers& cut_axes, std::uint64_t seed)
    : global_extents(whole), offsets(whole.size()), extents(whole) {
  int place = own_rank();
  for (int left = rank_count(), cut = 0; left > 1; ++cut) {
    int parts = 2;
    while (left % parts != 0) {
      ++parts;
    }
    left /= parts;
    const std::int64_t axis = cut_axes[cut % cut_axes.size()];
    Integers edges{0, extents[axis]};
    for (int edge = 1; edge < parts; ++edge) {
      const std::uint64_t word = random_word(seed + cut, edge);
      edges.push_back(word % 5 == 0 ? 0
                                    : static_cast<std::int64_t>(word / 5 % (extents[axis] + 1)));
    }
    std::ranges::sort(edges);
    offsets[axis] += edges[place / left];
    extents[axis] = edges[place / left + 1] - edges[place / left];
    place %= left;
  }
  for (std::size_t axis = 0; axis < whole.size(); ++axis) {
    start += offsets[axis] * row_major(whole).strides[axis];
  }
}

} // namespace tests

// MPI's profiling interface lets a program stand in front of these.
int MPI_Allreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
  tests::note(count, type, op);
  return PMPI_Allreduce(from, to, count, type, op, comm);
}
int MPI_Iallreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op op,
                   MPI_Comm comm, MPI_Request* request) {
  tests::note(count, type, op);
  return PMPI_Iallreduce(from, to, count, type, op, comm, request);
}
int MPI_Exscan(const void* from, void* to, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  tests::note(count, type, op);
  return PMPI_Exscan(from, to, count, type, op, comm);
}

int main(int argc, char** argv) {
  int level = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
  const int status = Catch::Session().run(argc, argv);
  MPI_Finalize();
  return status;
}
