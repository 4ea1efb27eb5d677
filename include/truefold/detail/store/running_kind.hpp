// What a running reduction does with its states, for one backend, one operator and one element
// type.
#pragma once

#include <truefold/detail/job/running.hpp>
#include <truefold/detail/store/description.hpp>
#include <truefold/detail/store/fields.hpp>

namespace truefold::detail {

/// `backend` is of the type that the kind was made for.
class RunningKind {
public:
  RunningKind(std::string own_description, std::size_t own_block_bytes)
      : description(std::move(own_description)), block_bytes(own_block_bytes) {}
  RunningKind(const RunningKind&) = delete;
  RunningKind& operator=(const RunningKind&) = delete;
  virtual ~RunningKind() = default;

  virtual void reset(void* backend, const RunningMemory& memory) const = 0;
  /// `places` leads from a state's number to the other's.
  virtual void merge(void* backend, const RunningMemory& memory, const RunningMemory& other,
                     const Dims& places) const = 0;

  // On a copy that lies on the host.
  virtual void write(SavedWriter& writer, const RunningMemory& copy, std::int64_t number) const = 0;
  /// It drops a state whose number is negative.
  virtual void read(SavedReader& reader, const RunningMemory& copy, std::int64_t number) const = 0;

  const std::string description;
  const std::size_t block_bytes;
};

template <class Backend, class Element, Side Where, class Op>
class TypedKind final : public RunningKind {
public:
  using R = decltype(reducer_for<Element, Where>(std::declval<const Op&>()));
  static_assert(!Ordered<R>, "truefold: a running reduction takes commutative operators");

  explicit TypedKind(const Op& op)
      : RunningKind(description_of<Element>(op), RunningArrays<R>::block_bytes),
        reducer(reducer_for<Element, Where>(op)) {}

  void reset(void* backend, const RunningMemory& memory) const override {
    static_cast<Backend*>(backend)->each(
        memory.size + 1, ResetStates<R>{counted(reducer), RunningArrays<R>(memory)});
  }

  void merge(void* erased, const RunningMemory& memory, const RunningMemory& other,
             const Dims& places) const override {
    Backend& backend = *static_cast<Backend*>(erased);
    const RunningArrays<R> arrays(memory);
    const RunningArrays<R> others(other);
    backend.each(memory.size, MergeStates<R>{counted(reducer), arrays, others, IndexMap(places)});
    backend.each(1, JoinSteps{arrays.steps, others.steps});
  }

  template <class Out>
  void finish(Backend& backend, const RunningMemory& memory, const Results<Out>& results) const {
    backend.each(memory.size,
                 FinishStates<R, Out>{counted(reducer), RunningArrays<R>(memory), results});
  }

  void write(SavedWriter& writer, const RunningMemory& copy, std::int64_t number) const override {
    State state = RunningArrays<R>(copy).get(number);
    for_each_leaf(reducer, state, TransferFields<SavedWriter>{writer});
  }

  void read(SavedReader& reader, const RunningMemory& copy, std::int64_t number) const override {
    State state{};
    for_each_leaf(reducer, state, TransferFields<SavedReader>{reader});
    if (const RunningArrays<R> arrays(copy); number >= 0) {
      arrays.set(number, state, arrays.steps->whole);
    }
  }

  const R reducer;

private:
  using State = typename RunningArrays<R>::State;
};

} // namespace truefold::detail
