// From a Request to the C++ calls, once its element type and its operator are known.
#pragma once

#include "calls.hpp"
#include "opening.hpp"
#include "raw_number.hpp"

#include <truefold/truefold.hpp>
#if TRUEFOLD_C_HAS_MPI
#include <truefold/detail/mpi/axis.hpp>
#include <truefold/detail/mpi/flat.hpp>
#endif

namespace truefold::detail::c {

struct OwnStream : CudaStream, NeedsNoKokkos {};

template <class T, bool OnDevice> class TypedCall {
public:
  explicit TypedCall(const Request& request) : request_(request) {}

  /// Without a mask, and without other ranks.
  template <class Op> void run_plainly(const Op& op) const { run_locally(input(), op); }

  template <class Op> void run(const Op& op) const {
    if (request_.mask) {
      run_on(masked(input(), array_of<const std::uint8_t>(*request_.mask)), op);
    } else {
      run_on(input(), op);
    }
  }

private:
  using Exec = std::conditional_t<OnDevice, OwnStream, DefaultHost>;

  Exec exec() const {
    if constexpr (OnDevice) {
      return {request_.stream, {}};
    } else {
      return {{}, request_.has_kokkos ? std::optional(KokkosHost()) : std::nullopt};
    }
  }

  template <class Element> static PlainArrayOn<Exec, Element> array_of(const Argument& array) {
    return {static_cast<Element*>(const_cast<void*>(array.data)), array.layout.extents,
            array.layout.strides};
  }
  auto input() const { return array_of<const T>(request_.input); }

  template <class Result> auto output() const {
    if constexpr (std::is_same_v<Result, RawNumber>) {
      return RawOutput<Exec>{array_of<Result>(request_.output), request_.output.element_bytes};
    } else {
      return array_of<Result>(request_.output);
    }
  }

  template <class Result> void put_on_host(const Result& result) const {
    const RawTarget target{const_cast<void*>(request_.output.data), request_.output.element_bytes};
    if constexpr (std::is_same_v<Result, RawNumber>) {
      put(target, result);
    } else {
      put(target, raw_number(result));
    }
  }

  template <class Source, class Op> void run_locally(const Source& source, const Op& op) const {
    const char* const call = request_.call;
    if (OnDevice && !request_.output.on_device) {
      return put_on_host(reduce_to_host<strategy::Automatic>(call, exec(), source, op));
    }
    const auto operands = checked_input(call, exec(), source);
    reduce_into<strategy::Automatic>(call, exec(), source, operands,
                                     check_axes(call, operands[0], request_.axes),
                                     output<ResultOf<Exec, Source, Op>>(), op);
  }

  template <class Source, class Op> void run_on(const Source& source, const Op& op) const {
#if TRUEFOLD_C_HAS_MPI
    if (request_.comm != nullptr) {
      return run_over(*static_cast<const MPI_Comm*>(request_.comm), source, op);
    }
#endif
    run_locally(source, op);
  }

#if TRUEFOLD_C_HAS_MPI
  template <class Source, class Op>
  void run_over(MPI_Comm comm, const Source& source, const Op& op) const {
    const Exec space = exec();
    const mpi::Block* const block = request_.block ? &*request_.block : nullptr;
    if (request_.is_whole) {
      return put_on_host(ranks::FlatExchange<Source, Op>(request_.call, comm, true, space, source,
                                                         op, block, opening_words)
                             .finish());
    }
    ranks::AxisExchange<Exec, Source>(request_.call, comm, space, source, request_.axes, op, block)
        .run(op, [&](const Layout& /*whole*/, AxisSet /*axes*/) {
          return output<ResultOf<Exec, Source, Op>>();
        });
  }
#endif

  const Request& request_;
};

} // namespace truefold::detail::c
