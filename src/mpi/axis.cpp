#include <truefold/detail/arch/traps.hpp>
#include <truefold/detail/mpi/exchange.hpp>
#include <truefold/detail/utility/host_memory.hpp>

namespace truefold::detail::ranks {
namespace {

class AxisExchange {
public:
  /// Checks the input, and agrees on the shape and the operator with the other ranks.
  AxisExchange(Collectives& collectives, const Operation& operation, const LocalWork& work)
      : call_(collectives.call), collectives_(collectives), operation_(operation), work_(work) {
    attempt_.run([&] {
      work.check(input_);
      local_ = LocalBlock(call_, input_.operands[0], input_.axes, work.block, input_.edges);
    });
    struct {
      Status status;
      Claim claim;
    } header{attempt_.status(collectives.rank, {local_.fingerprint(), operation.fingerprint}),
             local_.claim()};
    collectives.sum(header);
    attempt_.conclude(call_, header.status);
    check_operation(call_, operation.fingerprint, header.status, collectives.size);
    local_.check_fingerprints(call_, header.status.fingerprints.shape, collectives.size);
    local_.settle(call_, header.claim);
    if (operation.parts.front()->facts.uses_positions && !local_.has_block()) {
      local_.follow(collectives.sum_of_lower_ranks(local_.length()));
    }
  }

  void run(const AxisOutput& output) {
    const std::int64_t outputs = local_.outputs().size();
    void* results = nullptr;
    attempt_.run([&] {
      Argument whole = input_.operands[0];
      whole.layout = local_.whole();
      output.prepare(whole, local_.axes(), outputs, results);
    });
    for (int number = 0; number < std::ssize(operation_.parts); ++number) {
      exchange(number, static_cast<std::byte*>(results), output.result_bytes);
    }
    // Every rank has thrown by now unless all have their output.
    const std::int64_t most = max_chunk_bytes / output.result_bytes;
    for (std::int64_t first = 0; first < outputs; first += most) {
      output.store(Traversal(local_.outputs(), local_.axes()), first,
                   std::min(most, outputs - first));
    }
  }

private:
  /// Takes at least one chunk, so that a failure is reported even where there are no outputs.
  void exchange(int number, std::byte* results, std::int64_t result_bytes) {
    const Part& part = *operation_.parts[number];
    const std::int64_t bytes = part.facts.bytes;
    const std::int64_t outputs = local_.outputs().size();
    // Each chunk of groups reads all the labels again.
    const int scale = input_.operands[0].group_rank > 0 ? 32 : 1;
    const std::int64_t most = std::min(outputs, scale * max_chunk_bytes / bytes);
    std::shared_ptr<void> own;
    std::shared_ptr<void> memory;
    attempt_.run([&] {
      own = allocate_on_host(call_, most * part.facts.own_bytes);
      memory = allocate_on_host(call_, most * bytes);
    });
    auto* const states = static_cast<std::byte*>(memory.get());
    std::int64_t first = 0;
    do {
      const Chunk chunk = local_.chunk(first, most);
      attempt_.run([&] { reduce(number, chunk, static_cast<std::byte*>(own.get()), states); });
      if (part.facts.is_exact) {
        sum_used_cells(static_cast<std::int64_t*>(memory.get()), chunk.count, bytes / 8);
      } else {
        Status status = attempt_.status(collectives_.rank);
        collectives_.sum(status);
        attempt_.conclude(call_, status);
        collectives_.combine(
            states, chunk.count, part.facts.bytes,
            [&part](const std::byte* lower, std::byte* higher) { part.join(lower, higher); });
      }
      without_traps([&] {
        for (std::int64_t i = 0; i < chunk.count; ++i) {
          part.finalize(call_, states + i * bytes, results + (first + i) * result_bytes);
        }
      });
      first += chunk.count;
    } while (first < outputs);
  }

  /// Leaves in `states` what this rank adds to each output of the chunk.
  void reduce(int number, const Chunk& chunk, std::byte* own, std::byte* states) const {
    const Part& part = *operation_.parts[number];
    std::vector<Argument> windows;
    for (const Argument& array : input_.operands) {
      windows.push_back(chunk.window(array));
    }
    const Traversal traversal = local_.traversal(leading_layout(windows), part.facts.is_ordered);
    const Dims places = traversal.output(local_.outputs());
    const std::int64_t count = windows[0].layout.size() > 0 ? places.size : 0;
    for (std::int64_t i = 0; i < chunk.count && count < chunk.count; ++i) {
      part.clear(states + i * part.facts.bytes);
    }
    if (count == 0) {
      return;
    }
    work_.reduce(number, windows, traversal, own);
    const IndexMap place_of(places);
    const std::int64_t length = local_.length();
    const Interval interval = local_.interval();
    for (std::int64_t i = 0; i < count; ++i) {
      part.lift(own + i * part.facts.own_bytes, length, interval,
                states + (chunk.start + places.start + place_of(i)) * part.facts.bytes);
    }
  }

  /// Most data reach few of a sum's cells. So the ranks first tell each other which, and send
  /// those.
  void sum_used_cells(std::int64_t* cells, std::int64_t rows, std::int64_t width) {
    constexpr std::int64_t status_words = sizeof(Status) / 8;
    std::vector<std::int64_t> header(status_words + width);
    const std::span used = std::span(header).subspan(status_words);
    std::vector<int> columns;
    std::vector<std::int64_t> packed;
    attempt_.run([&] {
      columns.reserve(width);
      packed.reserve(rows * width);
      for (std::int64_t row = 0; row < rows; ++row) {
        for (int column = 0; column < width; ++column) {
          used[column] |= cells[row * width + column] != 0 ? 1 : 0;
        }
      }
    });
    save(header.data(), attempt_.status(collectives_.rank));
    collectives_.sum_words(header.data(), std::ssize(header));
    attempt_.conclude(call_, load<Status>(header.data()));
    for (int column = 0; column < width; ++column) {
      if (used[column] != 0) {
        columns.push_back(column);
      }
    }
    for (std::int64_t row = 0; row < rows; ++row) {
      for (const int column : columns) {
        packed.push_back(cells[row * width + column]);
      }
    }
    collectives_.sum_words(packed.data(), std::ssize(packed));
    for (std::int64_t row = 0, next = 0; row < rows; ++row) {
      for (const int column : columns) {
        cells[row * width + column] = packed[next++];
      }
    }
  }

  const char* call_;
  Collectives& collectives_;
  const Operation& operation_;
  const LocalWork& work_;
  Attempt attempt_;
  CheckedInput input_{};
  LocalBlock local_;
};

} // namespace

void exchange_along_axes(Collectives& collectives, const Operation& operation,
                         const LocalWork& work, const AxisOutput& output) {
  AxisExchange(collectives, operation, work).run(output);
}

} // namespace truefold::detail::ranks
