#pragma once

namespace truefold::detail {

/// Calls a function object that it does not own, and that must outlive it. It never allocates.
template <class... Arguments> class FunctionRef {
public:
  template <class Function>
  FunctionRef(const Function& function)
      : function_(&function), call_([](const void* own, Arguments... arguments) {
          (*static_cast<const Function*>(own))(arguments...);
        }) {}

  void operator()(Arguments... arguments) const { call_(function_, arguments...); }

private:
  const void* function_;
  void (*call_)(const void*, Arguments...);
};

} // namespace truefold::detail
