#include "composite.hpp"

#include "threads.hpp"
#include "true_sum.hpp"

#include <cmath>

namespace support {
namespace {

Expected expected_of(Op op, const void* values, std::int64_t length) {
  return reference(make_problem(Type::f32, op, row_major({length}), {0}), values).front();
}

} // namespace

std::string name_of(Kind kind) {
  constexpr std::array names{
      "fused",      "dot",      "exact_dot", "exact_dot_wide", "exact_dot_cancelling",
      "masked_sum", "segments", "by_key"};
  return names.at(static_cast<std::size_t>(kind));
}

CompositeCase::CompositeCase(Kind kind, Type type, std::int64_t length, Lengths lengths,
                             std::int64_t typical)
    : form_{kind, type, length, 0} {
  if (is_ragged(kind)) {
    make_ragged(segment_offsets(lengths, length, typical, 3));
  } else if (kind == Kind::fused) {
    make_fused();
  } else {
    make_products();
  }
  form_.results = std::ssize(expected_);
}

void* CompositeCase::allocate(std::int64_t second_bytes) {
  const bool wide = form_.kind == Kind::exact_dot_wide || form_.kind == Kind::exact_dot_cancelling;
  input_ = Buffer(Memory::host, form_.second_offset() + second_bytes);
  generate(wide ? Data::wide : Data::uniform, form_.type, 1, input_.data(),
           form_.second_offset() / size_of(form_.type));
  return input_.data();
}

void CompositeCase::make_fused() {
  const void* const values = allocate(0);
  expected_.resize(4);
  constexpr std::array ops{Op::mean, Op::variance, Op::min, Op::max};
  for_each_index(4, form_.length, [&](std::int64_t i) {
    expected_[i] = expected_of(ops.at(i), values, form_.length);
  });
}

void CompositeCase::make_products() {
  const std::int64_t length = form_.length;
  const bool cancels = form_.kind == Kind::exact_dot_cancelling;
  const Type type = is_dot(form_.kind) ? form_.type : Type::boolean;
  void* const values = allocate(length * size_of(type));
  std::byte* const factors = input_.data() + form_.second_offset();
  generate(cancels ? Data::wide : Data::uniform, type, 2, factors, length);
  if (cancels) {
    const Problem vector = make_problem(type, Op::sum, row_major({length}), {0});
    mirror(vector, values);
    mirror(vector, factors, 1);
    write(type, factors, (length - 1) / 2, 1);
    write(type, factors, length / 2, 1);
  }
  TrueSum sum;
  for (std::int64_t index = 0; index < length; ++index) {
    sum.add(static_cast<double>(read(form_.type, values, index)),
            static_cast<double>(read(type, factors, index)));
  }
  expected_.push_back({sum.value(), std::abs(sum.value())});
}

void CompositeCase::make_ragged(std::vector<std::int64_t> offsets) {
  const bool keyed = form_.kind == Kind::by_key;
  if (keyed) {
    offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
  }
  const auto* const values =
      static_cast<const float*>(allocate(4 * (keyed ? form_.length : std::ssize(offsets))));
  auto* const bounds = reinterpret_cast<std::int32_t*>(input_.data() + form_.second_offset());
  if (!keyed) {
    std::ranges::copy(offsets, bounds);
  }
  for (std::size_t segment = 0; segment + 1 < offsets.size(); ++segment) {
    Number sum = 0;
    for (std::int64_t index = offsets[segment]; index < offsets[segment + 1]; ++index) {
      sum += values[index];
    }
    expected_.push_back({sum, sum});
    if (keyed) {
      // Keys come back in later runs.
      unique_keys_.push_back(static_cast<std::int32_t>(segment % 1001));
      std::fill(bounds + offsets[segment], bounds + offsets[segment + 1], unique_keys_.back());
    }
  }
}

std::string CompositeCase::first_mismatch(void* output, Accuracy accuracy) const {
  if (form_.kind == Kind::by_key && *form_.run_count(output) != form_.results) {
    return std::to_string(*form_.run_count(output)) + " runs, expected " +
           std::to_string(form_.results);
  }
  if (!std::equal(unique_keys_.begin(), unique_keys_.end(), form_.unique_keys(output))) {
    return "a unique key is wrong";
  }
  const Problem sums = make_problem(form_.type, is_exact(form_.kind) ? Op::exact_sum : Op::sum,
                                    row_major({form_.results, 1}), {1});
  return support::first_mismatch(sums, expected_, output, accuracy);
}

} // namespace support
