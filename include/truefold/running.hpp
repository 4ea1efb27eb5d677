// Reductions over a model's time steps, with a result for each element of a field.
// docs/over_time.md describes them.
#pragma once

#include <truefold/detail/call/allocate.hpp>
#include <truefold/detail/call/running.hpp>

namespace truefold {
namespace detail {

/// Whether the operator also takes weighted elements.
template <class Op, class T, Side Where>
inline constexpr bool has_weighted_form = Takes<Op, T, Where, void> || ignores_weights<Op>;
template <class Op, class T, Side Where>
inline constexpr bool has_weighted_form<SkipNan<Op>, T, Where> = has_weighted_form<Op, T, Where>;
template <class Wide, class Op, class T, Side Where>
inline constexpr bool has_weighted_form<Widened<Wide, Op>, T, Where> =
    has_weighted_form<Op, T, Where>;
template <class... Ops, class T, Side Where>
inline constexpr bool has_weighted_form<Fused<Ops...>, T, Where> =
    (has_weighted_form<Ops, T, Where> && ...);

/// The weighted elements that a running reduction of T can take in their place, or else T.
template <class T, Side Where, class Op> auto weighted_twin() {
  if constexpr (Floating<T> || Complex<T>) {
    if constexpr (has_weighted_form<Op, Weighted<T, Scalar<T>>, Where>) {
      return std::type_identity<Weighted<T, Scalar<T>>>{};
    } else {
      return std::type_identity<T>{};
    }
  } else {
    return std::type_identity<T>{};
  }
}

template <class Given, class Held> inline constexpr bool has_narrower_weights = false;
template <class T, class W, class Wide>
inline constexpr bool has_narrower_weights<Weighted<T, W>, Weighted<T, Wide>> =
    Floating<Wide> && sizeof(W) < sizeof(Wide);

template <class Held> struct WidenWeight {
  template <class T> TRUEFOLD_FUNCTION Held operator()(const T& element) const {
    return {element.value, exact_part<decltype(Held::weight)>(element.weight)};
  }
};

/// Notes a user's operator that takes positions, which a merge cannot move.
struct FindOwnPositions {
  bool& found;

  template <class State> void operator()(const void* /*reducer*/, State& /*state*/) const {}
  template <class Op, class T, Side Where, class State>
  void operator()(const CustomReducer<Op, T, Where>* /*reducer*/, State& /*state*/) const {
    found = found || UsesPositions<CustomReducer<Op, T, Where>>;
  }
};

} // namespace detail

/// A state of `Op` for each element of a field, in the memory of `Exec`. All members queue their
/// work on that, and only `save`, `load` and the `results` that allocates wait for it.
template <concepts::Executor Exec, concepts::Input Field, concepts::Operator Op,
          concepts::GeneralStrategy Strategy = strategy::Automatic>
class Running {
  static constexpr detail::Side side = detail::side_of<Exec>;
  using Place = detail::PlaceOn<Exec, Strategy>;
  using Backend = typename Place::Backend;
  using Element = detail::ElementOf<Field>;
  using Twin = typename decltype(detail::weighted_twin<Element, side, Op>())::type;
  template <class T> using Kind = detail::TypedKind<Backend, T, side, Op>;
  using Result = typename Kind<Element>::R::Result;

public:
  /// It takes the shape and the element type of `field`, and adds nothing.
  Running(const Exec& exec, const Field& field, const Op& op = {})
      : exec_(exec), kinds_{std::make_shared<Kind<Element>>(op), std::make_shared<Kind<Twin>>(op)},
        states_(place_for(name), detail::leading_layout(detail::checked_input(name, exec, field)),
                kinds_[0]) {}

  /// One more step, of the field's shape and element type. It may be masked, and weighted.
  template <concepts::Input Source> void add(const Source& input) {
    using namespace detail;
    using Given = ElementOf<Source>;
    using Held = std::conditional_t<is_weighted<Given>, Twin, Element>;
    constexpr const char* call = "truefold::Running::add";
    if constexpr (std::is_same_v<Given, Held> || has_narrower_weights<Given, Held>) {
      using R = typename Kind<Held>::R;
      using Own = std::conditional_t<std::is_same_v<Given, Held>, R, Mapped<WidenWeight<Held>, R>>;
      using Job = RunningJob<InputsOf<Exec, Source>, Own, R>;
      states_.kind(call);
      const auto& kind = kinds_[std::is_same_v<Held, Element> ? 0 : 1];
      const Operands<Source> operands = checked_input(call, exec_, input);
      states_.add(place_for(call), operands[0], kind, [&](void* backend) {
        add_to_states(*static_cast<Backend*>(backend),
                      Job{InputsOf<Exec, Source>::of(formula_of<side, Source, 0>(input), operands,
                                                     states_.traversal()),
                          Own{static_cast<const Kind<Held>&>(*kind).reducer},
                          RunningArrays<R>(states_.memory())});
      });
    } else {
      static_assert(
          never<Source>,
          "truefold: a running reduction takes the elements of the field that it was made from. "
          "For weights of a wider type, make it from weighted(field, weights)");
    }
  }

  /// Writes the results so far, and keeps the states.
  template <concepts::Output Out> void results(const Out& out) const {
    using namespace detail;
    static_assert(holds_all<ElementOfOutput<Out>, Result>,
                  "truefold: the output's element type cannot hold the operator's result, and "
                  "fuse() takes a std::tuple of outputs");
    static_assert(
        std::is_same_v<typename decltype(reducer_for<Element, side, ElementOfOutput<Out>>(
                           std::declval<const Op&>()))::Result,
                       Result>,
        "truefold: for running results of more precision, make it with widened<double>(op)");
    const RunningKind& kind = *states_.kind(results_name);
    const Place place = place_for(results_name);
    checked_outputs(results_name, exec_, {}, states_.field(), AxisSet{0}, out);
    states_.use(place, [&](void* backend) {
      const auto finish = [&]<class T>(const Kind<T>& own) {
        own.finish(*static_cast<Backend*>(backend), states_.memory(),
                   results_of(out, states_.traversal()));
      };
      kind.description == kinds_[0]->description
          ? finish(static_cast<const Kind<Element>&>(*kinds_[0]))
          : finish(static_cast<const Kind<Twin>&>(*kinds_[1]));
    });
  }

  /// Allocates them, as `reduce_axis` would for the field.
  auto results() const {
    using namespace detail;
    BackendFor<Exec>::check_may_block(results_name, exec_);
    using Like = decltype(allocate_array<char, KeptAxes>(results_name, exec_,
                                                         std::declval<const Field&>(), {}));
    const auto make = [&](const auto& like) {
      return NewOutput<Result>::template make<KeptAxes>(results_name, exec_, like,
                                                        states_.field().layout.extents);
    };
    auto out = [&] {
      if constexpr (AnyView<Like>) {
        return make(Like{});
      } else {
        return make(PlainArrayOn<Exec, char>(nullptr));
      }
    }();
    results(out);
    BackendFor<Exec>::wait(results_name, exec_);
    return out;
  }

  /// Takes in the other's steps, as if they had been added after these.
  template <class OtherField>
    requires std::is_same_v<detail::ElementOf<OtherField>, Element>
  void merge(const Running<Exec, OtherField, Op, Strategy>& other) {
    using namespace detail;
    constexpr const char* call = "truefold::Running::merge";
    states_.kind(call);
    other.states_.kind(call);
    bool has_own_positions = false;
    typename Kind<Element>::R::State state{};
    for_each_leaf(static_cast<const Kind<Element>&>(*kinds_[0]).reducer, state,
                  FindOwnPositions{has_own_positions});
    if (has_own_positions) {
      reject(call,
             "the operator keeps positions of its own, which cannot be moved behind these steps");
    }
    if (other.kinds_[0]->description != kinds_[0]->description) {
      reject(call, "the other one holds " + other.kinds_[0]->description + ", not " +
                       kinds_[0]->description);
    }
    states_.merge(place_for(call), other.states_);
  }

  /// Forgets all steps.
  void reset() { states_.reset(place_for("truefold::Running::reset")); }

  /// Bytes for a restart file. docs/format.md specifies them.
  std::vector<std::byte> save() const { return states_.save(place_for("truefold::Running::save")); }
  /// Replaces all states. For any other bytes than those of the same operator, elements and shape,
  /// it throws std::invalid_argument and changes nothing.
  void load(std::span<const std::byte> saved) {
    states_.load(place_for(load_name), saved, kinds_, {});
  }
  /// The same for the bytes of another block of the field, whose first element lies at `offsets`
  /// in this one, or before it. Only the states that both have are replaced.
  void load(std::span<const std::byte> saved, const detail::AxisValues& offsets) {
    states_.load(place_for(load_name), saved, kinds_, {offsets});
  }

private:
  template <concepts::Executor, concepts::Input, concepts::Operator, concepts::GeneralStrategy>
  friend class Running;
  static constexpr const char* name = "truefold::running";
  static constexpr const char* results_name = "truefold::Running::results";
  static constexpr const char* load_name = "truefold::Running::load";

  Place place_for(const char* call) const {
    detail::check_kokkos_is_running(call);
    return {call, exec_};
  }

  Exec exec_;
  /// Of the Element and of its Twin.
  std::array<detail::RunningStates::Kind, 2> kinds_;
  detail::RunningStates states_;
};

template <concepts::Executor Exec, concepts::Input Field, concepts::Operator Op = Sum,
          concepts::GeneralStrategy Strategy = strategy::Automatic>
Running<Exec, Field, Op, Strategy> running(const Exec& exec, const Field& field, const Op& op = {},
                                           Strategy /*strategy*/ = {}) {
  return {exec, field, op};
}

/// The same, on the field's default execution space.
template <concepts::Input Field, concepts::Operator Op = Sum,
          concepts::GeneralStrategy Strategy = strategy::Automatic>
auto running(const Field& field, const Op& op = {}, Strategy strategy = {}) {
  return running(detail::default_exec<Field>("truefold::running"), field, op, strategy);
}

} // namespace truefold
