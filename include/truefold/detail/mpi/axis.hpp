// A reduction along axes that are spread over the ranks. The outputs' states are exchanged in
// chunks, and the caller's output is written once all have arrived.
#pragma once

#include <truefold/detail/allocate.hpp>
#include <truefold/detail/mpi/attempt.hpp>
#include <truefold/detail/mpi/communicator.hpp>
#include <truefold/detail/mpi/states.hpp>

#include <optional>
#include <vector>

namespace truefold::detail::ranks {

/// The states of one chunk.
inline constexpr std::int64_t max_chunk_bytes = std::int64_t{4} << 20;

template <class Exec, class Source> class AxisExchange {
public:
  /// Checks the input, and agrees on the shape and the operator with the other ranks.
  template <class Axes, class Op>
  AxisExchange(const char* call, MPI_Comm comm, const Exec& exec, const Source& source,
               const Axes& axes, const Op& op, const mpi::Block* block)
      : call_(call), comm_(call, comm), exec_(exec), source_(source) {
    attempt_.run([&] {
      operands_ = checked_input(call, exec, source);
      portion_ =
          Portion(call, operands_[0], check_axes(call, operands_[0], axis_list(axes)), block);
      Backend::check_may_block(call, exec);
    });
    struct {
      Status status;
      Claim claim;
    } header{{}, portion_.claim()};
    const std::int64_t operation = operation_fingerprint<ElementOf<Source>>(op);
    agree(header, {portion_.fingerprint(), operation});
    check_operation(call, operation, header.status, comm_.size());
    portion_.check_fingerprints(call, header.status.fingerprints.shape, comm_.size());
    portion_.settle(call, header.claim);
  }

  /// `make_out(whole, axes)` gives the output, for an input with the whole array's layout.
  template <class Op, class MakeOut> auto run(const Op& op, const MakeOut& make_out) {
    using Out = decltype(make_out(Layout{}, AxisSet{}));
    using Others = Merger<Source, ElementOfOutput<Out>, Op>;
    using Result = typename decltype(reducer_on<Exec, Source, ElementOfOutput<Out>>(op))::Result;
    if (Others::uses_positions && !portion_.has_block()) {
      portion_.follow(comm_.sum_of_lower_ranks(portion_.length()));
    }

    const std::int64_t outputs = portion_.outputs().size();
    std::optional<Out> out;
    std::unique_ptr<Result[]> results;
    attempt_.run([&] {
      Argument whole = operands_[0];
      whole.layout = portion_.whole();
      checked_outputs(call_, exec_, operands_, whole, portion_.axes(),
                      out.emplace(make_out(whole.layout, portion_.axes())));
      results = std::make_unique<Result[]>(outputs);
    });
    if constexpr (Others::is_needed) {
      exchange_states(Others(op), results.get());
    }
    // A rank that has failed needs a place to point at, and writes nothing there.
    Result unused{};
    for_each_leaf<Source>(op, outputs > 0 && results ? results.get() : &unused,
                          [&](const auto& leaf) { exchange_sums<Result>(leaf); });

    // Every rank has thrown by now unless all have their output.
    const Out& written = out.value(); // NOLINT(bugprone-unchecked-optional-access)
    constexpr std::int64_t most = max_chunk_bytes / sizeof(Result);
    for (std::int64_t first = 0; first < outputs; first += most) {
      Backend::store(call_, exec_,
                     PutEach<ElementOfOutput<Out>, Result>{
                         results_of(written, Traversal(portion_.outputs(), portion_.axes())), first,
                         &results[first]},
                     std::min(most, outputs - first));
    }
    return written;
  }

private:
  using Backend = BackendFor<Exec>;

  /// Adds up the ranks' headers, with their `status`, and throws if any rank has failed.
  template <class Header> void agree(Header& header, const Fingerprints& fingerprints = {}) {
    header.status = attempt_.status(comm_.rank(), fingerprints);
    comm_.sum(&header);
    attempt_.conclude(call_, header.status);
  }

  /// Calls `exchange(chunk, states)` at least once. The states are `identity`, or `lift` of what
  /// `local_op` gives for this rank's input. They are missing if this rank has failed.
  template <class State, class LocalOp, class Lift, class Exchange>
  void for_each_chunk(const State& identity, const LocalOp& local_op, const Lift& lift,
                      const Exchange& exchange) {
    using Own = ResultOf<Exec, Source, LocalOp>;
    const std::int64_t outputs = portion_.outputs().size();
    const std::int64_t most = std::min<std::int64_t>(outputs, max_chunk_bytes / sizeof(State));
    std::unique_ptr<State[]> states;
    std::unique_ptr<Own[]> fetched;
    std::shared_ptr<void> scratch;
    attempt_.run([&] {
      states = std::make_unique<State[]>(most);
      fetched = std::make_unique<Own[]>(HostExec<Exec> ? 0 : most);
      scratch = Backend::allocate(call_, exec_, most * sizeof(Own));
      // No kernel writes a state's padding, and copying that would trip compute-sanitizer.
      if constexpr (!HostExec<Exec>) {
        if (most > 0) {
          Backend::clear(call_, exec_, scratch.get(), most * sizeof(Own));
        }
      }
    });

    std::int64_t first = 0;
    do {
      const Chunk chunk = portion_.chunk(first, most);
      attempt_.run([&] {
        std::fill_n(states.get(), chunk.count, identity);
        auto* own = static_cast<Own*>(scratch.get());
        const std::int64_t count = reduce_window(chunk, local_op, own);
        if constexpr (!HostExec<Exec>) {
          if (count > 0) {
            Backend::fetch(call_, exec_, fetched.get(), own, count * sizeof(Own));
            own = fetched.get();
          }
        }
        for (std::int64_t i = 0; i < count; ++i) {
          states[chunk.start + chunk.places(i)] = lift(own[i]);
        }
      });
      exchange(chunk, states.get());
      first += chunk.count;
    } while (first < outputs);
  }

  /// Returns the number of results, which are in row-major order.
  template <class LocalOp, class Own>
  std::int64_t reduce_window(const Chunk& chunk, const LocalOp& local_op, Own* results) const {
    Operands<Source> windows = operands_;
    for (Argument& array : windows) {
      array = chunk.window(array);
    }
    if (windows[0].layout.size() == 0) {
      return 0;
    }
    const auto make_job = local_maker<Exec>(source_, windows, portion_, local_op);
    const Dims dims = make_job.traversal.output(
        row_major_layout(result_extents(windows[0].layout, portion_.axes(), true)));
    Backend(call_, exec_, windows[0])
        .run(local_op, Results<Own>{results + dims.start, IndexMap(dims)}, make_job);
    return dims.size;
  }

  template <class Others>
  void exchange_states(const Others& others, typename Others::Result* results) {
    const Interval interval = portion_.interval();
    for_each_chunk(
        others.identity(), others.local_op(),
        [&](const auto& own) { return Others::placed(own, interval); },
        [&](const Chunk& chunk, typename Others::State* states) {
          struct {
            Status status;
          } header;
          agree(header);
          comm_.combine(states, chunk.count, others);
          without_traps([&] {
            for (std::int64_t i = 0; i < chunk.count; ++i) {
              results[chunk.first + i] = others.finalize(call_, states[i]);
            }
          });
        });
  }

  template <class Result, class Leaf> void exchange_sums(const Leaf& leaf) {
    using Sums = typename Leaf::Sums;
    for_each_chunk(
        Sums{}, leaf.local_op(), [](const Sums& own) { return own.summable(); },
        [&](const Chunk& chunk, Sums* sums) {
          sum_used_cells<sizeof(Sums) / sizeof(std::int64_t)>(reinterpret_cast<std::int64_t*>(sums),
                                                              chunk.count);
          for (std::int64_t i = 0; i < chunk.count; ++i) {
            leaf.template round<Result>(sums[i], chunk.first + i);
          }
        });
  }

  /// Most data reach few of a sum's cells. So the ranks first tell each other which, and send
  /// those.
  template <int Width> void sum_used_cells(std::int64_t* cells, std::int64_t rows) {
    struct {
      Status status;
      std::int64_t used[Width];
    } header{};
    std::vector<int> columns;
    std::vector<std::int64_t> packed;
    attempt_.run([&] {
      columns.reserve(Width);
      packed.reserve(rows * Width);
      for (std::int64_t row = 0; row < rows; ++row) {
        for (int column = 0; column < Width; ++column) {
          header.used[column] |= cells[row * Width + column] != 0 ? 1 : 0;
        }
      }
    });
    agree(header);

    for (int column = 0; column < Width; ++column) {
      if (header.used[column] != 0) {
        columns.push_back(column);
      }
    }
    for (std::int64_t row = 0; row < rows; ++row) {
      for (const int column : columns) {
        packed.push_back(cells[row * Width + column]);
      }
    }
    comm_.sum(packed.data(), std::ssize(packed));
    for (std::int64_t row = 0, next = 0; row < rows; ++row) {
      for (const int column : columns) {
        cells[row * Width + column] = packed[next++];
      }
    }
  }

  const char* call_;
  Communicator comm_;
  const Exec& exec_;
  const Source& source_;
  Attempt attempt_;
  Operands<Source> operands_{};
  Portion portion_;
};

} // namespace truefold::detail::ranks
