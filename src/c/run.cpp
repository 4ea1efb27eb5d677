#include "run.hpp"

#include "conventions.hpp"
#include "kokkos_owner.hpp"
#include "over_ranks.hpp"

#include <truefold/config.hpp>
#include <truefold/detail/shape/index_map.hpp>
#if TRUEFOLD_DETAIL_HAS_GPU
#include "../table/temporaries.hpp"
#endif

#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <vector>

namespace truefold::detail::c {
namespace {

/// Of a fixed size, so that running out of memory can be reported too.
thread_local char last_message[1024];

/// An invocation's arrays, as the table takes them.
class GivenArrays {
  std::array<Argument, table::max_inputs> arrays_{};
  int count_ = 0;
  std::vector<table::Labeller> labellers_;

  table::Role add(const Array& array) {
    arrays_.at(count_) = array;
    return {count_++, type_of(array.type)};
  }
  table::Role add(const std::optional<Array>& array) { return array ? add(*array) : table::Role{}; }

  void add_labeller(const char* call, const LabelArray& labels, std::int64_t count) {
    using enum table::Labeller::Kind;
    table::Labeller& own = labellers_.emplace_back(table::Labeller{add(labels.array)});
    own.count = static_cast<std::int32_t>(count);
    if (labels.edges && !labels.is_even) {
      own.kind = edges;
      own.between = {labels.edges->data(), own.count};
    } else if (labels.edges && labels.array.type == TRUEFOLD_FLOAT) {
      own.kind = even_floats;
      own.floats = {call, labels.edges->front(), labels.edges->back(), count};
    } else if (labels.edges) {
      own.kind = even_doubles;
      own.doubles = {call, labels.edges->front(), labels.edges->back(), count};
    }
  }

public:
  table::Roles roles;

  explicit GivenArrays(const Invocation& invocation)
      : roles{type_of(invocation.type), add(invocation.input), add(invocation.factors),
              add(invocation.weights), add(invocation.mask)} {
    table::Missing& missing = roles.missing_values;
    missing.is_nan = roles.missing_others.is_nan =
        invocation.skips_nan && roles.type >= table::Type::f32;
    if (invocation.fill_value != nullptr) {
      table::with_type(roles.values.type, [&]<class T>(T fill) {
        std::memcpy(&fill, invocation.fill_value, sizeof(T));
        (is_nan(fill) ? missing.is_nan : missing.has_fill) = true;
        missing.fill = table::Missing::bits_of(fill);
      });
    }
    for (int axis = 0; axis < std::ssize(invocation.labels); ++axis) {
      add_labeller(invocation.call, invocation.labels[axis], invocation.groups()[axis]);
    }
    roles.labellers = labellers_;
    count_ += labellers_.empty() ? 0 : 1;
  }
  GivenArrays(const GivenArrays&) = delete;
  GivenArrays& operator=(const GivenArrays&) = delete;
  ~GivenArrays() = default;

  std::span<Argument> arrays() { return std::span(arrays_).first(count_); }
};

template <bool OnDevice>
const table::Entry& entry_on(const table::Roles& roles, truefold_operator op) {
  using enum table::Type;
  using enum table::Form;
  constexpr std::array by_form{table::find<plain, OnDevice, f32, f64, i32, i64, u8>,
                               table::find<masked, OnDevice, f32, f64, i32, i64, u8>,
                               table::find<weighted, OnDevice, f32, f64>,
                               table::find<masked_weighted, OnDevice, f32, f64>};
  const table::Entry& entry = *by_form.at(static_cast<std::size_t>(roles.form()))(roles.type, op);
  return roles.labellers.empty() ? entry : *entry.by_label;
}

template <bool OnDevice>
void reduce(const Invocation& invocation, const table::Roles& roles, std::span<Argument> inputs) {
  std::vector<Edges> edges;
  for (const LabelArray& labels : invocation.labels) {
    if (labels.edges) {
      edges.push_back(labels.edges);
    }
  }
  const Grouping grouping{invocation.axes, invocation.groups(), edges, invocation.first_label};
  const table::Call call{invocation.call,
                         entry_on<OnDevice>(roles, invocation.op),
                         inputs,
                         invocation.axes,
                         invocation.output,
                         invocation.ddof,
                         invocation.stream,
                         OnDevice && !invocation.output.on_device,
                         invocation.threads,
                         roles,
                         invocation.labels.empty() ? nullptr : &grouping};
  if (invocation.instead) {
    return invocation.instead(call);
  }
#if TRUEFOLD_C_HAS_MPI
  if (invocation.comm != nullptr) {
    return reduce_over_ranks(invocation, call);
  }
#endif
  table::reduce(call);
}

#if TRUEFOLD_DETAIL_HAS_GPU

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

/// An invocation with its input on the device. The C++ calls write a single result to the host, and
/// must if it comes from other ranks. They write all others to the device. Results that are wanted
/// elsewhere pass through a dense array.
class DeviceInvocation {
public:
  explicit DeviceInvocation(const Invocation& invocation)
      : invocation_(invocation), output_(invocation.output), given_(invocation),
        queue_(queue_of(invocation)), temporaries_(queue_, given_.roles, given_.arrays()) {
    if (output_.on_device ? invocation.is_whole && invocation.comm != nullptr
                          : !invocation.is_whole) {
      queue_.check_may_block();
      on_host_.resize(output_.layout.size() * output_.element_bytes);
      invocation_.output.data = output_.on_device ? on_host_.data() : allocate();
      invocation_.output.layout = row_major_layout(output_.layout.extents);
      invocation_.output.on_device = !output_.on_device;
    }
    if (output_.on_device && output_.layout.size() > 0) {
      queue_.check_pointer("output", output_.data);
    }
  }

  void run() {
    reduce<true>(invocation_, given_.roles, temporaries_.operands());
    if (!on_host_.empty() && output_.on_device) {
      queue_.upload(const_cast<void*>(output_.data), on_host_.data(), on_host_.size());
    } else if (!on_host_.empty()) {
      queue_.download(on_host_.data(), on_device_.get(), on_host_.size());
      for_each_element(output_, [&](std::int64_t number, char* element) {
        std::memcpy(element, &on_host_[number * output_.element_bytes], output_.element_bytes);
      });
    }
  }

private:
  static table::DeviceQueue queue_of(const Invocation& invocation) {
    if (TRUEFOLD_DETAIL_KOKKOS_ON_GPU && invocation.threads != table::Threads::kokkos) {
      throw std::logic_error(std::string(invocation.call) +
                             ": the device needs Kokkos, which cannot start inside a parallel "
                             "region. Call truefold_initialize before that");
    }
    return {invocation.call, invocation.stream};
  }

  void* allocate() {
    on_device_ = queue_.allocate_zeros(on_host_.size());
    return on_device_.get();
  }

  Invocation invocation_;
  Array output_;
  GivenArrays given_;
  table::DeviceQueue queue_;
  table::Temporaries temporaries_;
  std::vector<char> on_host_;
  std::shared_ptr<void> on_device_;
};

#else

struct DeviceInvocation {
  explicit DeviceInvocation(const Invocation& invocation) {
    reject(invocation.call, "the input is on the device, but truefold was not built with "
                            "BACKEND=CUDA, nor with BACKEND=Kokkos for a GPU");
  }
  void run() {}
};

#endif

} // namespace

table::Type type_of(truefold_type type) {
  using enum table::Type;
  return std::array{f32, f64, i32, i64, u8}.at(type - 1);
}

const table::Entry& entry_for(const table::Roles& roles, truefold_operator op, bool on_device) {
  return on_device ? entry_on<TRUEFOLD_DETAIL_HAS_GPU != 0>(roles, op) : entry_on<false>(roles, op);
}

void run(const Header& header, const Complete& complete) {
  Invocation given{header};
  Invocation invocation{header};
  std::optional<DeviceInvocation> on_device;
  std::optional<GivenArrays> on_host;
  ranks::Attempt attempt;
  attempt.run([&] {
    complete(given);
    result_type(given);
    invocation = lowered(given);
    invocation.output = written_part(invocation.output);
    if (invocation.threads == table::Threads::kokkos) {
      invocation.threads = start_kokkos(header.call, invocation.stream);
    }
    if (invocation.input.on_device) {
      on_device.emplace(invocation);
    } else {
      on_host.emplace(invocation);
    }
  });
#if TRUEFOLD_C_HAS_MPI
  if (header.comm != nullptr) {
    open_exchange(given, attempt);
  }
#endif
  attempt.conclude(header.call, {});
  if (on_device) {
    on_device->run();
  } else if (on_host) {
    reduce<false>(invocation, on_host->roles, on_host->arrays());
  }
  complete_results(given);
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
