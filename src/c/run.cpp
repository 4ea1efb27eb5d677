#include "run.hpp"

#include "calls.hpp"
#include "kokkos_owner.hpp"
#include "opening.hpp"

#include <truefold/config.hpp>
#include <truefold/detail/index_map.hpp>
#if TRUEFOLD_BACKEND_CUDA
#include <truefold/backends/cuda/workspace.hpp>
#endif

#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <vector>

namespace truefold::detail::c {
namespace {

/// Of a fixed size, so that running out of memory can be reported too.
thread_local char last_message[1024];

template <class T, bool OnDevice> void reduce_reals(const Request& request) {
  is_exact(request.op) ? reduce_exactly<T, OnDevice>(request)
                       : reduce_inexactly<T, OnDevice>(request);
}

template <bool OnDevice> void reduce(const Request& request) {
  switch (request.type) {
  case TRUEFOLD_FLOAT:
    return reduce_reals<float, OnDevice>(request);
  case TRUEFOLD_DOUBLE:
    return reduce_reals<double, OnDevice>(request);
  case TRUEFOLD_INT32:
    return reduce_inexactly<std::int32_t, OnDevice>(request);
  case TRUEFOLD_INT64:
    return reduce_inexactly<std::int64_t, OnDevice>(request);
  default:
    return reduce_inexactly<std::uint8_t, OnDevice>(request);
  }
}

/// Calls `visit(number, address)` for a host array's elements, numbered in row-major order.
template <class Visit> void for_each_element(const Argument& array, const Visit& visit) {
  const Dims dims =
      Traversal(row_major_layout(array.layout.extents), AxisSet{0}).output(array.layout);
  const IndexMap offsets(dims);
  char* const origin = static_cast<char*>(const_cast<void*>(array.data));
  for (std::int64_t number = 0; number < dims.size; ++number) {
    visit(number, origin + (dims.start + offsets(number)) * array.element_bytes);
  }
}

#if TRUEFOLD_BACKEND_CUDA

/// A request with its input on the device. The C++ calls write a single result to the host, and
/// must if it comes from other ranks. They write all others to the device. Results that are wanted
/// elsewhere pass through a dense array.
class DeviceRequest {
public:
  explicit DeviceRequest(const Request& request) : request_(request), output_(request.output) {
    if (output_.on_device ? request.is_whole && request.comm != nullptr : !request.is_whole) {
      cuda::check_may_block(request.call, queue());
      on_host_.resize(output_.layout.size() * output_.element_bytes);
      request_.output.data = output_.on_device ? on_host_.data() : allocate();
      request_.output.layout = row_major_layout(output_.layout.extents);
      request_.output.on_device = !output_.on_device;
    }
    if (output_.on_device && output_.layout.size() > 0) {
      cuda::check_device_pointer(request.call, queue(), "output", output_.data);
    }
  }

  void run() {
    reduce<true>(request_);
    if (!on_host_.empty() && output_.on_device) {
      copy(const_cast<void*>(output_.data), on_host_.data());
    } else if (!on_host_.empty()) {
      copy(on_host_.data(), on_device_.get());
      for_each_element(output_, [&](std::int64_t number, char* element) {
        std::memcpy(element, &on_host_[number * output_.element_bytes], output_.element_bytes);
      });
    }
    if (output_.on_device && request_.counts_from_one) {
      add_one_on_device(request_.call, request_.stream, output_);
    }
  }

private:
  cuda::Queue queue() const { return {request_.stream.get(), -1}; }

  /// In the stream's order, since cudaFree would wait for every other stream.
  void* allocate() {
    void* memory = nullptr;
    cudaStream_t stream = request_.stream.get();
    cuda::check(cudaMallocAsync(&memory, std::max<std::size_t>(on_host_.size(), 1), stream),
                request_.call, "cudaMallocAsync");
    on_device_.reset(memory, [stream](void* own) { cudaFreeAsync(own, stream); });
    return memory;
  }
  void copy(void* to, const void* from) const {
    cuda::Workspace(request_.call, queue()).copy(to, from, on_host_.size());
  }

  Request request_;
  Array output_;
  std::vector<char> on_host_;
  std::shared_ptr<void> on_device_;
};

#else

struct DeviceRequest {
  explicit DeviceRequest(const Request& request) {
    reject(request.call,
           "the input is on the device, but truefold was not built with BACKEND=CUDA");
  }
  void run() {}
};

#endif

} // namespace

void run(const Header& header, const std::function<void(Request&)>& complete) {
  Request given{header};
  Request request{header};
  std::optional<DeviceRequest> on_device;
  ranks::Attempt attempt;
  attempt.run([&] {
    complete(given);
    result_type(given);
    request = lowered(given);
    request.has_kokkos = start_kokkos(header.call, request.stream);
    if (request.input.on_device) {
      on_device.emplace(request);
    }
  });
#if TRUEFOLD_C_HAS_MPI
  if (header.comm != nullptr) {
    open_exchange(given, attempt);
  }
#endif
  attempt.conclude(header.call, {});
  on_device ? on_device->run() : reduce<false>(request);
  if (request.counts_from_one && !request.output.on_device) {
    for_each_element(request.output, [](std::int64_t /*number*/, char* position) {
      ++*reinterpret_cast<std::int64_t*>(position);
    });
  }
}

truefold_status status_of_exception() noexcept {
  const auto report = [](truefold_status status, const char* message) {
    // Fortran's names lack it, and so does a message from Kokkos.
    const char* const prefix =
        std::string_view(message).starts_with("truefold") ? "" : "truefold: ";
    std::snprintf(last_message, sizeof(last_message), "%s%s", prefix, message);
    return status;
  };
  try {
    throw;
  } catch (const std::invalid_argument& error) {
    return report(TRUEFOLD_INVALID_ARGUMENT, error.what());
  } catch (const std::length_error& error) {
    return report(TRUEFOLD_INVALID_ARGUMENT, error.what());
  } catch (const std::logic_error& error) {
    return report(TRUEFOLD_INVALID_STATE, error.what());
  } catch (const std::bad_alloc&) {
    return report(TRUEFOLD_FAILURE, "truefold: the host's memory has run out");
  } catch (const std::exception& error) {
    return report(TRUEFOLD_FAILURE, error.what());
  } catch (...) {
    return report(TRUEFOLD_FAILURE, "truefold: an unknown error");
  }
}

} // namespace truefold::detail::c

const char* truefold_error_message() { return truefold::detail::c::last_message; }
