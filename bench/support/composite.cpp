#include "composite.hpp"

#include "threads.hpp"

namespace support {
namespace {

Expected expected_of(Op op, const float* values, std::int64_t length) {
  return reference(make_problem(Type::f32, op, row_major({length}), {0}), values).front();
}

} // namespace

std::string name_of(Kind kind) {
  constexpr std::array names{"fused", "dot", "masked_sum", "segments", "by_key"};
  return names.at(static_cast<std::size_t>(kind));
}

CompositeCase::CompositeCase(Kind kind, std::int64_t length, Lengths lengths, std::int64_t typical)
    : form_{kind, length, 0} {
  if (is_ragged(kind)) {
    make_ragged(segment_offsets(lengths, length, typical, 3));
  } else {
    make_flat();
  }
  form_.results = std::ssize(expected_);
}

float* CompositeCase::allocate(std::int64_t second_bytes) {
  input_ = Buffer(Memory::host, form_.second_offset() + second_bytes);
  generate(Data::uniform, Type::f32, 1, input_.data(), form_.second_offset() / 4);
  return reinterpret_cast<float*>(input_.data());
}

void CompositeCase::make_flat() {
  const std::int64_t length = form_.length;
  if (form_.kind == Kind::fused) {
    const float* const values = allocate(0);
    expected_.resize(4);
    constexpr std::array ops{Op::mean, Op::variance, Op::min, Op::max};
    for_each_index(4, length,
                   [&](std::int64_t i) { expected_[i] = expected_of(ops.at(i), values, length); });
    return;
  }
  const Type type = form_.kind == Kind::dot ? Type::f32 : Type::boolean;
  const float* const values = allocate(length * size_of(type));
  std::byte* const factors = input_.data() + form_.second_offset();
  generate(Data::uniform, type, 2, factors, length);
  Number sum = 0;
  for (std::int64_t index = 0; index < length; ++index) {
    sum += values[index] * read(type, factors, index);
  }
  expected_.push_back({sum, sum});
}

void CompositeCase::make_ragged(std::vector<std::int64_t> offsets) {
  const bool keyed = form_.kind == Kind::by_key;
  if (keyed) {
    offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
  }
  const float* const values = allocate(4 * (keyed ? form_.length : std::ssize(offsets)));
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
  const Problem floats = make_problem(Type::f32, Op::sum, row_major({form_.results, 1}), {1});
  return support::first_mismatch(floats, expected_, output, accuracy);
}

} // namespace support
