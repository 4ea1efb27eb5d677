// For a build for no GPU, in which asking for GPU memory is a mistake.
#include "gpu.hpp"

#include <stdexcept>

namespace support {
namespace {
[[noreturn]] void refuse() { throw std::logic_error(gpu_obstacle()); }
} // namespace

std::string gpu_obstacle() { return "this build is for no GPU"; }
std::string gpu_name() { refuse(); }
void* gpu_queue() { refuse(); }
std::int64_t gpu::free_bytes() { refuse(); }
std::shared_ptr<std::byte> gpu::allocate(std::int64_t /*bytes*/) { refuse(); }
void gpu::fill(std::byte* /*data*/, std::byte /*value*/, std::int64_t /*bytes*/) { refuse(); }
void gpu::copy(std::byte* /*to*/, const std::byte* /*from*/, std::int64_t /*bytes*/) { refuse(); }
void gpu::wait() { refuse(); }

} // namespace support
