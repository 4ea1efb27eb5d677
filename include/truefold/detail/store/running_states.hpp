// A running reduction without its types. It is compiled once.
#pragma once

#include <truefold/detail/store/running_kind.hpp>
#include <truefold/detail/utility/function_ref.hpp>

#include <memory>
#include <optional>

namespace truefold::detail {

/// Where one call on a running reduction runs.
class RunningPlace {
public:
  explicit RunningPlace(const char* own_call) : call(own_call) {}
  RunningPlace(const RunningPlace&) = delete;
  RunningPlace& operator=(const RunningPlace&) = delete;
  virtual ~RunningPlace() = default;

  /// A profiler is told of `field`.
  virtual void with_backend(const Argument& field, FunctionRef<void*> use) const = 0;
  virtual std::shared_ptr<void> allocate(std::size_t bytes) const = 0;
  virtual void download(void* to, const void* from, std::size_t bytes) const = 0;
  virtual void upload(void* to, const void* from, std::size_t bytes) const = 0;
  virtual bool is_captured() const { return false; }

  const char* call;
};

/// Where saved states go in a field.
struct Placement {
  /// With these, the saved ones may have other extents.
  std::optional<AxisValues> offsets = {};
  /// For messages.
  bool is_fortran = false;
};

/// Its first add, merge or load may change its kind, as to one with weights. A member that
/// refuses its arguments changes nothing.
class RunningStates {
public:
  using Kind = std::shared_ptr<const RunningKind>;

  /// The states lie in the order of the field's elements.
  RunningStates(const RunningPlace& place, const Layout& field, const Kind& kind);
  RunningStates(RunningStates&&) = default;
  RunningStates& operator=(RunningStates&&) = default;
  ~RunningStates() = default;

  /// Throws std::logic_error once this has been moved from.
  const Kind& kind(const char* call) const;
  /// Its layout numbers the states.
  Argument field() const { return {held_.memory.get(), 1, order_}; }
  Traversal traversal() const { return {order_, AxisSet{0}}; }
  RunningMemory memory() const { return {held_.memory.get(), order_.size()}; }

  /// Calls `add(backend)` for a checked input of that kind.
  void add(const RunningPlace& place, const Argument& input, const Kind& wanted,
           FunctionRef<void*> add);
  /// Calls `work(backend)`.
  void use(const RunningPlace& place, FunctionRef<void*> work) const;
  void reset(const RunningPlace& place);
  void merge(const RunningPlace& place, const RunningStates& other);
  std::vector<std::byte> save(const RunningPlace& place) const;
  /// The saved bytes may be of any of these kinds.
  void load(const RunningPlace& place, std::span<const std::byte> saved,
            std::span<const Kind> kinds, const Placement& placement);

private:
  struct Held {
    Kind kind;
    std::shared_ptr<void> memory;
    std::size_t bytes;
  };

  Held make(const RunningPlace& place, const Kind& kind) const;
  /// What is held, or new states of that kind.
  Held held_for(const RunningPlace& place, const Kind& wanted) const;
  std::shared_ptr<void> copy_on_host(const RunningPlace& place, const Held& held) const;
  void check_shape(const char* call, const char* role, const Argument& other) const;
  void settle(Held held);

  Layout order_;
  Held held_;
  mutable bool is_settled_ = false;
};

} // namespace truefold::detail
