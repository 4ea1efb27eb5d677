// The functions of truefold.h on accumulators.
#include "arguments.hpp"
#include "over_time.hpp"

namespace truefold::detail::c {
namespace {

template <class Number, int Factors> void add_sum(const table::Call& call, ExactTotal<1>& total) {
  Superaccumulators<TermFormat<Number, Factors>, 1> sum;
  table::reduce_to_state(call, &sum);
  total.merge(sum);
}

} // namespace

void add_to_accumulator(const char* call, truefold_accumulator* accumulator,
                        const Complete& complete) {
  ExactTotal<1>& total = total_of(given(call, "the accumulator", accumulator));
  run({call, TRUEFOLD_EXACT_SUM, {}, true}, [&](Invocation& invocation) {
    complete(invocation);
    invocation.type = invocation.input.type;
    if (invocation.type != TRUEFOLD_FLOAT && invocation.type != TRUEFOLD_DOUBLE) {
      reject(call, std::string("an accumulator takes float or double, not ") +
                       name_of(call, invocation.type));
    }
    if (invocation.weights) {
      reject(call,
             "an accumulator takes no weights, since its mean divides by the count: pass factors");
    }
    invocation.has_output = false;
    invocation.instead = [&](const table::Call& own) {
      const bool multiplies = own.roles.weights.is_given();
      (own.roles.type == table::Type::f32
           ? (multiplies ? add_sum<float, 2> : add_sum<float, 1>)
           : (multiplies ? add_sum<double, 2> : add_sum<double, 1>))(own, total);
    };
  });
}

} // namespace truefold::detail::c

using namespace truefold::detail;
using namespace truefold::detail::c;

truefold_status truefold_accumulator_add(truefold_accumulator* accumulator, truefold_array input,
                                         const truefold_options* options) {
  return status_of([&] {
    add_to_accumulator("truefold_accumulator_add", accumulator,
                       [&](Invocation& invocation) { read_input(invocation, input, options); });
  });
}

void truefold_accumulator_add_number(truefold_accumulator* accumulator, double value) {
  total_of(*accumulator).add(value);
}

void truefold_accumulator_merge(truefold_accumulator* accumulator,
                                const truefold_accumulator* other) {
  total_of(*accumulator).merge(total_of(*other));
}

void truefold_accumulator_subtract(truefold_accumulator* accumulator,
                                   const truefold_accumulator* other) {
  total_of(*accumulator).subtract(total_of(*other));
}

double truefold_accumulator_sum(const truefold_accumulator* accumulator) {
  return total_of(*accumulator).result<double, false>();
}

double truefold_accumulator_mean(const truefold_accumulator* accumulator) {
  return total_of(*accumulator).result<double, true>();
}

int64_t truefold_accumulator_count(const truefold_accumulator* accumulator) {
  return total_of(*accumulator).count();
}

truefold_status truefold_accumulator_save(const truefold_accumulator* accumulator, void** bytes,
                                          size_t* size) {
  constexpr const char* call = "truefold_accumulator_save";
  return status_of([&] {
    hand_over(call, save_total(call, total_of(given(call, "the accumulator", accumulator))), bytes,
              size);
  });
}

truefold_status truefold_accumulator_load(truefold_accumulator* accumulator, const void* bytes,
                                          size_t size) {
  constexpr const char* call = "truefold_accumulator_load";
  return status_of([&] {
    total_of(given(call, "the accumulator", accumulator)) =
        load_total<1>(call, saved_bytes(call, bytes, size));
  });
}
