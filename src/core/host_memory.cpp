#include <truefold/detail/arch/vector_unit.hpp>
#include <truefold/detail/utility/host_memory.hpp>

#include <cstdio>
#include <new>

namespace truefold::detail {
namespace {

/// It needs no memory for its message.
class NamedBadAlloc : public std::bad_alloc {
public:
  explicit NamedBadAlloc(const char* call) {
    std::snprintf(message_, sizeof(message_), "%s: the host's memory has run out", call);
  }
  const char* what() const noexcept override { return message_; }

private:
  char message_[128] = {};
};

} // namespace

void naming_bad_alloc(const char* call, FunctionRef<> work) {
  try {
    work();
  } catch (const std::bad_alloc&) {
    throw NamedBadAlloc(call);
  }
}

std::shared_ptr<void> allocate_on_host(const char* call, std::size_t bytes) {
  static constexpr std::align_val_t alignment{cache_line_bytes};
  std::shared_ptr<void> memory;
  naming_bad_alloc(call, [&] {
    memory.reset(::operator new(bytes, alignment),
                 [](void* own) { ::operator delete(own, alignment); });
  });
  return memory;
}

} // namespace truefold::detail
