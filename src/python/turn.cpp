#include "turn.hpp"

#include <nanobind/nanobind.h>

#include <atomic>
#include <chrono>
#include <exception>
#include <thread>

namespace truefold::detail::python {
namespace {

std::atomic<int> running_calls = 0;

/// Before Python 3.14, a daemon thread that asks for the GIL at the interpreter's exit is unwound,
/// which C++ frames answer with an abort. It sleeps instead.
void take_gil(PyThreadState* state) {
  struct Guard {
    bool is_unwinding = true;
    ~Guard() {
      while (is_unwinding) { // NOLINT(bugprone-infinite-loop)
        std::this_thread::sleep_for(std::chrono::hours(1));
      }
    }
  } guard;
  PyEval_RestoreThread(state);
  guard.is_unwinding = false;
}

} // namespace

void take_turn(bool is_brief, FunctionRef<table::Threads> work) {
  if (is_brief) {
    return work(table::Threads::caller);
  }
  PyThreadState* const state = PyEval_SaveThread();
  std::exception_ptr error;
  try {
    work(running_calls++ == 0 ? table::Threads::openmp : table::Threads::caller);
  } catch (...) {
    error = std::current_exception();
  }
  --running_calls;
  take_gil(state);
  if (error) {
    std::rethrow_exception(error);
  }
}

void note_fork() { running_calls = 1; }

} // namespace truefold::detail::python
