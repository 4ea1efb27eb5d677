// Checks a run-time call, and hands its entry a backend.
#include "table.hpp"

#include <truefold/detail/call/running.hpp>
#include <truefold/detail/shape/output_tiles.hpp>

#if TRUEFOLD_DETAIL_HAS_GPU
#include "device_code.hpp"
#endif

namespace truefold::detail::table {
namespace {

Place place_of(const Call& call) {
  return {call.name, call.entry.on_device, call.stream, call.threads};
}

DefaultHost host_of(Threads threads) {
  return {{},
          threads == Threads::kokkos ? std::optional(KokkosHost()) : std::nullopt,
          threads == Threads::caller};
}

/// Calls `use(exec)`.
template <class Use> void on_place(const Place& place, const Use& use) {
#if TRUEFOLD_DETAIL_HAS_GPU
  if (place.on_device) {
    return in_order({place.call, place.stream}, use);
  }
#endif
  use(host_of(place.threads));
}
template <class Use> void on_place_of(const Call& call, const Use& use) {
  on_place(place_of(call), use);
}

/// Calls `use` with an unsigned integer that is as large as the results.
template <class Use> void with_word_of(const Call& call, const Use& use) {
  switch (call.entry.result_bytes) {
  case 1:
    return use(std::uint8_t{});
  case 2:
    return use(std::uint16_t{});
  case 4:
    return use(std::uint32_t{});
  default:
    return use(std::uint64_t{});
  }
}

void check_place([[maybe_unused]] const Call& call, [[maybe_unused]] const char* role,
                 [[maybe_unused]] const Argument& array) {
#if TRUEFOLD_DETAIL_HAS_GPU
  if (call.entry.on_device && array.layout.size() > 0 && array.data != nullptr) {
    DeviceQueue{call.name, call.stream}.check_pointer(role, array.data);
  }
#endif
}

AxisSet checked_axes(const Call& call) {
  for (const Argument& input : call.inputs) {
    check_place(call, "input", input);
  }
  check_inputs(call.name, call.inputs);
  return call.grouping != nullptr ? add_group_axes(call.name, call.inputs, *call.grouping)
                                  : check_axes(call.name, call.inputs[0], call.axes);
}

void check_output(const Call& call, const Argument& shaped, AxisSet axes) {
  if (!call.to_host) {
    check_place(call, "output", call.output);
  }
  check_output_shape(call.name, shaped, axes, call.output);
  check_output_memory(call.name, call.inputs, {&call.output, 1});
}

/// The entry's own type of backend, from which the host's derives.
void* erased(kokkos::HostBackend& backend) { return &backend; }
#if TRUEFOLD_DETAIL_HAS_GPU
void* erased(GpuBackend& backend) { return &backend; }
#endif

/// Calls `use(work)`.
template <class Use>
void with_work(const Call& call, std::span<const Argument> inputs, const Traversal& traversal,
               const Use& use) {
  if (call.entry.on_device) {
    return use(Work{inputs, nullptr, traversal, call.ddof});
  }
  const Supplies supplies(call.roles, inputs, traversal);
  use(Work{inputs, &supplies, traversal, call.ddof});
}

void run(const Call& call, void* backend, std::span<const Argument> inputs,
         const Traversal& traversal, void* results, const Dims& places = {},
         void* states = nullptr) {
  with_work(call, inputs, traversal, [&](const Work& work) {
    call.entry.run(backend,
                   {work.operands, work.supplies, traversal, work.ddof, results, places, states});
  });
}

void run_to_states(const Call& call, std::span<const Argument> inputs, const Traversal& traversal,
                   void* states) {
  on_place_of(call, [&]<class Exec>(const Exec& exec) {
    BackendFor<Exec>::check_may_block(call.name, exec);
    BackendFor<Exec> backend(call.name, exec, inputs[0]);
    run(call, erased(backend), inputs, traversal, nullptr, {}, states);
  });
}

/// Calls `use(operation, work)`.
template <class Use> void with_local_work(const Call& call, const Ranks& all, const Use& use) {
  if (call.entry.part == nullptr) {
    reject(call.name, "this operator on these elements is not compiled for calls over ranks");
  }
  ranks::Operation operation{all.fingerprint};
  operation.parts.push_back(call.entry.part(call.ddof));
  const auto check = [&](ranks::CheckedInput& input) {
    input = {call.inputs, checked_axes(call),
             call.grouping != nullptr ? call.grouping->edges : std::span<const Edges>()};
    on_place_of(call, [&]<class Exec>(const Exec& exec) {
      BackendFor<Exec>::check_may_block(call.name, exec);
    });
  };
  const auto reduce_part = [&](int /*part*/, std::span<const Argument> windows,
                               const Traversal& traversal,
                               void* states) { run_to_states(call, windows, traversal, states); };
  use(operation, ranks::LocalWork{all.block, check, reduce_part});
}

} // namespace

void reduce(const Call& call) {
  const AxisSet axes = checked_axes(call);
  check_output(call, call.inputs[0], axes);
  if (call.output.layout.size() == 0) {
    return;
  }
  Traversal traversal(leading_layout(call.inputs), axes);
  void* const output = const_cast<void*>(call.output.data);
  on_place_of(call, [&]<class Exec>(const Exec& exec) {
    BackendFor<Exec> backend(call.name, exec, call.inputs[0]);
    if (call.to_host) {
      return with_word_of(call, [&](auto word) {
        run(call, erased(backend), call.inputs, traversal, backend.slot_for(&word));
        backend.finish(&word);
        std::memcpy(output, &word, sizeof(word));
      });
    }
    const OutputTiles tiles(traversal, call.output.layout,
                            call.grouping != nullptr ? 1 : backend.output_tile_length(traversal));
    for (const AxisRanges& part : tiles) {
      traversal.confine_to(part);
      run(call, erased(backend), call.inputs, traversal, output,
          traversal.output(call.output.layout));
    }
  });
}

void reduce_to_state(const Call& call, void* state) {
  const AxisSet axes = checked_axes(call);
  run_to_states(call, call.inputs, Traversal(leading_layout(call.inputs), axes), state);
}

void with_running_place(const Place& place, FunctionRef<const RunningPlace&> use) {
  on_place(place, [&]<class Exec>(const Exec& exec) { use(PlaceOn<Exec>(place.call, exec)); });
}

void add_step(const Call& call, RunningStates& states, const RunningStates::Kind& kind) {
  checked_axes(call);
  with_running_place(place_of(call), [&](const RunningPlace& place) {
    states.add(place, call.inputs[0], kind, [&](void* backend) {
      with_work(call, call.inputs, states.traversal(),
                [&](const Work& work) { call.entry.running->add(backend, states.memory(), work); });
    });
  });
}

void write_results(const Call& call, const RunningStates& states) {
  check_output(call, states.field(), AxisSet{0});
  const Traversal traversal = states.traversal();
  with_running_place(place_of(call), [&](const RunningPlace& place) {
    states.use(place, [&](void* backend) {
      call.entry.running->finish(backend, *states.kind(call.name), states.memory(),
                                 {{},
                                  nullptr,
                                  traversal,
                                  call.ddof,
                                  const_cast<void*>(call.output.data),
                                  traversal.output(call.output.layout)});
    });
  });
}

std::string plan(const Call& call) {
  const AxisSet axes = checked_axes(call);
  const Traversal traversal(leading_layout(call.inputs), axes);

#if TRUEFOLD_DETAIL_HAS_GPU
  if (call.entry.on_device) {
    std::string text;
    in_order({call.name, call.stream}, [&](const GpuExec& exec) {
      text = call.entry.plan(call.name, &exec, {call.inputs, nullptr, traversal, call.ddof});
    });
    return text;
  }
#endif
  const DefaultHost host = host_of(call.threads);
  const kokkos::HostThreads threads = kokkos::threads_of(call.name, host);
  const Supplies supplies(call.roles, call.inputs, traversal);
  return call.entry.plan(call.name, &threads, {call.inputs, &supplies, traversal, call.ddof});
}

void reduce_flat(const Call& call, Ranks all, std::size_t least_words) {
  with_local_work(call, all, [&](ranks::Operation& operation, const ranks::LocalWork& work) {
    ranks::FlatExchange(std::move(all.collectives), std::move(operation), work, least_words)
        .finish(const_cast<void*>(call.output.data));
  });
}

void reduce_along_axes(const Call& call, const Ranks& all) {
  std::shared_ptr<void> results;
  const auto prepare = [&](const Argument& whole, AxisSet axes, std::int64_t count, void*& room) {
    check_output(call, whole, axes);
    results = allocate_on_host(call.name, count * call.entry.result_bytes);
    room = results.get();
  };
  const auto store = [&](const Traversal& order, std::int64_t first, std::int64_t count) {
    const Dims places = order.output(call.output.layout);
    with_word_of(call, [&]<class Word>(Word /*word*/) {
      auto* const output = static_cast<Word*>(const_cast<void*>(call.output.data));
      const PutEach<Word, Word> put_each{{output + places.start, IndexMap(places)},
                                         first,
                                         static_cast<Word*>(results.get()) + first};
      on_place_of(call, [&]<class Exec>(const Exec& exec) {
        BackendFor<Exec>::store(call.name, exec, put_each, count);
      });
    });
  };
  with_local_work(call, all, [&](const ranks::Operation& operation, const ranks::LocalWork& work) {
    ranks::exchange_along_axes(*all.collectives, operation, work,
                               {call.entry.result_bytes, prepare, store});
  });
}

} // namespace truefold::detail::table
