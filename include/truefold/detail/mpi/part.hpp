// What ranks merge for an operator: a Superaccumulator for each exact operator in it, which MPI_SUM
// adds, and one state for all the others, which the host's reducer combines.
#pragma once

#include <truefold/detail/exact/methods.hpp>
#include <truefold/detail/mpi/local_block.hpp>

#include <algorithm>
#include <memory>

namespace truefold::detail::ranks {

/// MPI promises no alignment, so no state here needs any.
class Part {
public:
  struct Facts {
    /// Of a state as a backend gives it, and as the ranks merge it.
    int own_bytes;
    int bytes;
    bool is_exact;
    bool is_ordered = false;
    bool uses_positions = false;
  };

  explicit Part(const Facts& own) : facts(own) {}
  Part(const Part&) = delete;
  Part& operator=(const Part&) = delete;
  virtual ~Part() = default;

  virtual void clear(void* state) const = 0;
  /// From the state of a rank's `length` elements.
  virtual void lift(const void* own, std::int64_t length, const Interval& interval,
                    void* state) const = 0;
  /// Not for an exact part.
  virtual void join(const void* /*lower*/, void* /*higher*/) const {}
  virtual void finalize(const char* call, const void* state, void* result) const = 0;

  const Facts facts;
};

template <class T> T load(const void* place) {
  T value;
  std::memcpy(static_cast<void*>(&value), place, sizeof(T));
  return value;
}

template <class T> void save(void* place, const T& value) {
  std::memcpy(place, static_cast<const void*>(&value), sizeof(T));
}

/// `Own` is R's state, or that without its count. R is `counted`.
template <class R, class Own> class InexactPart final : public Part {
public:
  explicit InexactPart(const R& reducer)
      : Part({sizeof(Own), sizeof(State), false, Ordered<R>, UsesPositions<R>}), reducer_(reducer) {
  }

  void clear(void* state) const override { save(state, placed(reducer_.identity(), {})); }

  void lift(const void* own, std::int64_t length, const Interval& interval,
            void* state) const override {
    if constexpr (std::is_same_v<Own, Inner>) {
      save(state, placed(load<Own>(own), interval));
    } else {
      save(state, placed({load<Own>(own), length}, interval));
    }
  }

  void join(const void* lower, void* higher) const override {
    const auto a = load<State>(lower);
    const auto b = load<State>(higher);
    Interval both;
    if constexpr (Ordered<R>) {
      both = {a.interval.end <= b.interval.begin ? std::min(a.interval.begin, b.interval.begin)
                                                 : -1,
              std::max(a.interval.end, b.interval.end)};
    }
    save(higher, placed(reducer_.combine(a.inner, b.inner), both));
  }

  void finalize(const char* call, const void* state, void* result) const override {
    const auto whole = load<State>(state);
    if constexpr (Ordered<R>) {
      if (whole.interval.begin < 0) {
        reject(call, "the operator is not commutative, so each rank's elements must come after "
                     "those of all lower ranks, in row-major order: the blocks are not like that");
      }
    }
    *static_cast<typename R::Result*>(result) = reducer_.finalize(whole.inner, 0);
  }

private:
  using Inner = typename R::State;
  struct InAnyOrder {
    Inner inner;
  };
  struct InOrder {
    Inner inner;
    /// It begins at -1 if two states have met in the wrong order.
    Interval interval;
  };
  using State = std::conditional_t<Ordered<R>, InOrder, InAnyOrder>;

  static State placed(const Inner& inner, [[maybe_unused]] const Interval& interval) {
    if constexpr (Ordered<R>) {
      return {inner, interval};
    } else {
      return {inner};
    }
  }

  R reducer_;
};

/// Its rounded `Value` lies `offset` bytes into the operator's result.
template <class Sums, class Value> class ExactPart final : public Part {
public:
  ExactPart(bool divides, std::ptrdiff_t offset)
      : Part({sizeof(Sums), sizeof(Sums), true}), divides_(divides), offset_(offset) {}

  void clear(void* state) const override { save(state, Sums{}); }

  void lift(const void* own, std::int64_t /*length*/, const Interval& /*interval*/,
            void* state) const override {
    save(state, load<Sums>(own).summable());
  }

  void finalize(const char* /*call*/, const void* state, void* result) const override {
    const auto sums = load<Sums>(state);
    save(static_cast<char*>(result) + offset_,
         divides_ ? sums.template rounded<Value, true>() : sums.template rounded<Value, false>());
  }

private:
  bool divides_;
  std::ptrdiff_t offset_;
};

/// For a reducer that is one exact operator, or holds none. `Own` is the backend's state.
template <class Own, class Value, class R>
std::unique_ptr<Part> part_for(const R& reducer, [[maybe_unused]] std::ptrdiff_t offset = 0) {
  if constexpr (ExactReducer<R>) {
    return std::make_unique<ExactPart<Own, Value>>(reducer.divides, offset);
  } else {
    return std::make_unique<InexactPart<decltype(counted(reducer)), Own>>(counted(reducer));
  }
}

} // namespace truefold::detail::ranks
