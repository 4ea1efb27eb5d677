// The host's heap. An allocation that fails names the call that asked for it.
#pragma once

#include <truefold/detail/utility/function_ref.hpp>

#include <cstddef>
#include <memory>

namespace truefold::detail {

/// Runs `work`. A std::bad_alloc from it becomes one whose message starts with `call`.
void naming_bad_alloc(const char* call, FunctionRef<> work);

/// Memory for results, which starts on a cache line.
std::shared_ptr<void> allocate_on_host(const char* call, std::size_t bytes);

/// An array with no values yet. Unlike a std::vector, it holds real bools.
template <class T> std::unique_ptr<T[]> new_array(const char* call, std::size_t count) {
  std::unique_ptr<T[]> array;
  if (count > 0) {
    naming_bad_alloc(call, [&] { array.reset(new T[count]); });
  }
  return array;
}

} // namespace truefold::detail
