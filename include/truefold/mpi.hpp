// Reductions over the ranks of an MPI communicator. docs/mpi.md describes them.
//
// Every rank must make the same call, with the same operator and element type, and every rank gets
// the result. Without a Block, the ranks' inputs follow one another along the first reduced axis.
#pragma once

#include <truefold/detail/mpi/calls.hpp>
#include <truefold/truefold.hpp>

namespace truefold {
namespace detail::ranks {

inline constexpr const char* reduce_1d_name = "truefold::mpi::reduce_1d";
inline constexpr const char* start_reduce_1d_name = "truefold::mpi::start_reduce_1d";
inline constexpr const char* reduce_axis_name = "truefold::mpi::reduce_axis";
inline constexpr const char* reduce_by_label_name = "truefold::mpi::reduce_by_label";

struct NoBlock {};

inline const mpi::Block* address_of(const mpi::Block& block) { return &block; }
inline const mpi::Block* address_of(NoBlock /*none*/) { return nullptr; }

template <class Exec, class Call, class Out, class Op>
void reduce_groups_into(MPI_Comm comm, const Exec& exec, const Call& grouped, const Out& out,
                        const Op& op, const mpi::Block* block) {
  reduce_along_axes(reduce_by_label_name, comm, exec, grouped.source, grouped, op, block,
                    [&](const Layout& /*whole*/, AxisSet /*axes*/) { return out; });
}

template <class Exec, class Call, class Op>
auto reduce_groups_to_new(MPI_Comm comm, const Exec& exec, const Call& grouped, const Op& op,
                          const mpi::Block* block) {
  Call::check_new_output();
  return reduce_along_axes(reduce_by_label_name, comm, exec, grouped.source, grouped, op, block,
                           [&](const Layout& whole, AxisSet axes) {
                             return new_output<typename Call::Dropped, Op>(
                                 reduce_by_label_name, exec, grouped.source, whole, axes);
                           });
}

template <class T> void merge_accumulators(MPI_Comm comm, std::span<ExactAccumulator<T>> all) {
  std::vector<TotalPart*> sums;
  for (ExactAccumulator<T>& own : all) {
    for (TotalPart& part : AccumulatorAccess::total_of(own).parts) {
      sums.push_back(&part);
    }
  }
  Communicator collectives("truefold::mpi::merged", comm);
  merge_totals(collectives, sums, {});
}

} // namespace detail::ranks

namespace concepts {

/// An mpi::Block, or none.
template <class T>
concept OptionalBlock = std::is_same_v<T, mpi::Block> || std::is_same_v<T, detail::ranks::NoBlock>;

template <class T>
concept MpiOperator = Operator<T> && !OptionalBlock<T>;

} // namespace concepts

namespace mpi {

/// A reduction whose exchange is under way. Destroying it waits for the other ranks.
template <class Result> class [[nodiscard]] Request {
public:
  explicit Request(detail::ranks::Pending<Result> pending) : pending_(std::move(pending)) {}

  /// Lets MPI make progress, and says whether `wait` would return at once.
  bool test() { return exchange().test(); }
  /// Also throws what the blocking call would have. It may be called again.
  Result wait() { return pending_.finish(exchange()); }

private:
  detail::ranks::FlatExchange& exchange() const {
    if (pending_.exchange == nullptr) {
      throw std::logic_error("truefold::mpi::Request: this one has been moved from");
    }
    return *pending_.exchange;
  }

  detail::ranks::Pending<Result> pending_;
};

/// Reduces all the elements of all ranks' inputs, and returns the result.
template <concepts::Executor Exec, concepts::Input Source, concepts::MpiOperator Op = Sum,
          concepts::OptionalBlock Where = detail::ranks::NoBlock>
auto reduce_1d(MPI_Comm comm, const Exec& exec, const Source& input, const Op& op = {},
               const Where& block = {}) {
  namespace ranks = detail::ranks;
  return Request(ranks::start_flat(ranks::reduce_1d_name, comm, true, exec, input, op,
                                   ranks::address_of(block)))
      .wait();
}

/// The same, on the input's default execution space.
template <concepts::Input Source, concepts::MpiOperator Op = Sum,
          concepts::OptionalBlock Where = detail::ranks::NoBlock>
auto reduce_1d(MPI_Comm comm, const Source& input, const Op& op = {}, const Where& block = {}) {
  return mpi::reduce_1d(comm, detail::default_exec<Source>(detail::ranks::reduce_1d_name), input,
                        op, block);
}

/// Reduces this rank's input, which may then change, and returns without waiting for other ranks.
template <concepts::Executor Exec, concepts::Input Source, concepts::MpiOperator Op = Sum,
          concepts::OptionalBlock Where = detail::ranks::NoBlock>
auto start_reduce_1d(MPI_Comm comm, const Exec& exec, const Source& input, const Op& op = {},
                     const Where& block = {}) {
  namespace ranks = detail::ranks;
  static_assert(std::is_same_v<Where, Block> ||
                    !detail::UsesPositions<typename detail::Binding<Exec, Source, Op>::Reducer>,
                "truefold: start_reduce_1d needs a Block for an operator that takes positions");
  return Request(ranks::start_flat(ranks::start_reduce_1d_name, comm, false, exec, input, op,
                                   ranks::address_of(block)));
}

template <concepts::Input Source, concepts::MpiOperator Op = Sum,
          concepts::OptionalBlock Where = detail::ranks::NoBlock>
auto start_reduce_1d(MPI_Comm comm, const Source& input, const Op& op = {},
                     const Where& block = {}) {
  return mpi::start_reduce_1d(
      comm, detail::default_exec<Source>(detail::ranks::start_reduce_1d_name), input, op, block);
}

/// Reduces along `axes` into `out`, which has the whole array's kept extents. It blocks.
template <concepts::Executor Exec, concepts::Input Source, concepts::Output Out,
          std::convertible_to<detail::AxisValues> Axes = detail::AxisValues,
          concepts::MpiOperator Op = Sum, concepts::OptionalBlock Where = detail::ranks::NoBlock>
void reduce_axis(MPI_Comm comm, const Exec& exec, const Source& input, const Out& out,
                 const Axes& axes, const Op& op = {}, const Where& block = {}) {
  namespace ranks = detail::ranks;
  ranks::reduce_along_axes(
      ranks::reduce_axis_name, comm, exec, input, axes, op, ranks::address_of(block),
      [&](const detail::Layout& /*whole*/, detail::AxisSet /*axes*/) { return out; });
}

/// Allocates the output and returns it.
template <concepts::Executor Exec, concepts::Input Source, concepts::Axes Axes,
          concepts::MpiOperator Op = Sum, concepts::OptionalBlock Where = detail::ranks::NoBlock>
auto reduce_axis(MPI_Comm comm, const Exec& exec, const Source& input, const Axes& axes,
                 const Op& op = {}, const Where& block = {}) {
  namespace ranks = detail::ranks;
  return ranks::reduce_along_axes(
      ranks::reduce_axis_name, comm, exec, input, axes, op, ranks::address_of(block),
      [&](const detail::Layout& whole, detail::AxisSet set) {
        return detail::new_output<Axes, Op>(ranks::reduce_axis_name, exec, input, whole, set);
      });
}

/// The same, on the input's default execution space.
template <concepts::Input Source, concepts::Axes Axes, concepts::MpiOperator Op = Sum,
          concepts::OptionalBlock Where = detail::ranks::NoBlock>
auto reduce_axis(MPI_Comm comm, const Source& input, const Axes& axes, const Op& op = {},
                 const Where& block = {}) {
  return mpi::reduce_axis(comm, detail::default_exec<Source>(detail::ranks::reduce_axis_name),
                          input, axes, op, block);
}

// The same two for a braced list, whose length gives the rank of the result.

template <concepts::Executor Exec, concepts::Input Source, std::size_t Count,
          concepts::MpiOperator Op = Sum, concepts::OptionalBlock Where = detail::ranks::NoBlock>
auto reduce_axis(MPI_Comm comm, const Exec& exec, const Source& input, const int (&axes)[Count],
                 const Op& op = {}, const Where& block = {}) {
  return mpi::reduce_axis(comm, exec, input, std::to_array(axes), op, block);
}

template <concepts::Input Source, std::size_t Count, concepts::MpiOperator Op = Sum,
          concepts::OptionalBlock Where = detail::ranks::NoBlock>
auto reduce_axis(MPI_Comm comm, const Source& input, const int (&axes)[Count], const Op& op = {},
                 const Where& block = {}) {
  return mpi::reduce_axis(comm, input, std::to_array(axes), op, block);
}

// Each form of truefold::reduce_by_label. They block, and all ranks have the same groups.

template <concepts::Executor Exec, concepts::Input X, concepts::Labels Labels, concepts::Output Out,
          concepts::MpiOperator Op = Sum, concepts::OptionalBlock Where = detail::ranks::NoBlock>
void reduce_by_label(MPI_Comm comm, const Exec& exec, const X& x, const Labels& labels,
                     const Out& out, const Op& op = {}, const Where& block = {}) {
  using namespace detail;
  ranks::reduce_groups_into(comm, exec, Grouped(x, fitted_to(labels, out), all_axes), out, op,
                            ranks::address_of(block));
}

template <concepts::Executor Exec, concepts::Input X, concepts::Labels Labels, concepts::Output Out,
          std::convertible_to<detail::AxisValues> Axes = detail::AxisValues,
          concepts::MpiOperator Op = Sum, concepts::OptionalBlock Where = detail::ranks::NoBlock>
void reduce_by_label(MPI_Comm comm, const Exec& exec, const X& x, const Labels& labels,
                     const Out& out, const Axes& axes, const Op& op = {}, const Where& block = {}) {
  using namespace detail;
  ranks::reduce_groups_into(comm, exec, Grouped(x, fitted_to(labels, out), axes), out, op,
                            ranks::address_of(block));
}

template <concepts::Executor Exec, concepts::Input X, concepts::Bins Bins,
          concepts::MpiOperator Op = Sum, concepts::OptionalBlock Where = detail::ranks::NoBlock>
auto reduce_by_label(MPI_Comm comm, const Exec& exec, const X& x, const Bins& bins,
                     const Op& op = {}, const Where& block = {}) {
  using namespace detail;
  return ranks::reduce_groups_to_new(comm, exec, Grouped(x, bins, all_axes), op,
                                     ranks::address_of(block));
}

template <concepts::Executor Exec, concepts::Input X, concepts::Bins Bins, concepts::Axes Axes,
          concepts::MpiOperator Op = Sum, concepts::OptionalBlock Where = detail::ranks::NoBlock>
auto reduce_by_label(MPI_Comm comm, const Exec& exec, const X& x, const Bins& bins,
                     const Axes& axes, const Op& op = {}, const Where& block = {}) {
  using namespace detail;
  return ranks::reduce_groups_to_new(comm, exec, Grouped(x, bins, axes), op,
                                     ranks::address_of(block));
}

template <concepts::Executor Exec, concepts::Input X, concepts::Bins Bins, std::size_t Count,
          class... Rest>
auto reduce_by_label(MPI_Comm comm, const Exec& exec, const X& x, const Bins& bins,
                     const int (&axes)[Count], const Rest&... rest) {
  return mpi::reduce_by_label(comm, exec, x, bins, std::to_array(axes), rest...);
}

template <concepts::Executor Exec, concepts::Input X, concepts::Input Labels, class... Rest>
auto reduce_by_label(MPI_Comm comm, const Exec& exec, const X& x, const Labels& labels,
                     std::integral auto groups, const Rest&... rest) {
  return mpi::reduce_by_label(comm, exec, x, detail::in_groups(labels, groups), rest...);
}

template <concepts::Executor Exec, concepts::Input X, concepts::Input Labels, std::size_t Count,
          class... Rest>
auto reduce_by_label(MPI_Comm comm, const Exec& exec, const X& x, const Labels& labels,
                     std::integral auto groups, const int (&axes)[Count], const Rest&... rest) {
  return mpi::reduce_by_label(comm, exec, x, detail::in_groups(labels, groups), std::to_array(axes),
                              rest...);
}

template <concepts::Input X, concepts::Labels Labels, class... Rest>
auto reduce_by_label(MPI_Comm comm, const X& x, const Labels& labels, const Rest&... rest) {
  using namespace detail;
  return mpi::reduce_by_label(comm, default_exec_by_label<X, Labels>(ranks::reduce_by_label_name),
                              x, labels, rest...);
}

template <concepts::Input X, concepts::Bins Bins, std::size_t Count, class... Rest>
auto reduce_by_label(MPI_Comm comm, const X& x, const Bins& bins, const int (&axes)[Count],
                     const Rest&... rest) {
  return mpi::reduce_by_label(comm, x, bins, std::to_array(axes), rest...);
}

template <concepts::Input X, concepts::Input Labels, std::size_t Count, class... Rest>
auto reduce_by_label(MPI_Comm comm, const X& x, const Labels& labels, std::integral auto groups,
                     const int (&axes)[Count], const Rest&... rest) {
  return mpi::reduce_by_label(comm, x, labels, groups, std::to_array(axes), rest...);
}

/// All that the ranks' accumulators hold.
template <class T>
[[nodiscard]] ExactAccumulator<T> merged(MPI_Comm comm, ExactAccumulator<T> own) {
  detail::ranks::merge_accumulators(comm, std::span(&own, 1));
  return own;
}

/// The same for several, in one collective. All ranks must pass equally many.
template <class T>
[[nodiscard]] std::vector<ExactAccumulator<T>> merged(MPI_Comm comm,
                                                      std::vector<ExactAccumulator<T>> own) {
  detail::ranks::merge_accumulators(comm, std::span(own));
  return own;
}

template <class T, std::size_t Count>
[[nodiscard]] std::array<ExactAccumulator<T>, Count>
merged(MPI_Comm comm, std::array<ExactAccumulator<T>, Count> own) {
  detail::ranks::merge_accumulators(comm, std::span<ExactAccumulator<T>>(own));
  return own;
}

template <class T, std::same_as<ExactAccumulator<T>>... Rest>
[[nodiscard]] auto merged(MPI_Comm comm, const ExactAccumulator<T>& first,
                          const ExactAccumulator<T>& second, const Rest&... rest) {
  return mpi::merged(comm, std::array{first, second, rest...});
}

} // namespace mpi
} // namespace truefold
