#include "generators.hpp"

#include "threads.hpp"

#include <cmath>
#include <limits>

namespace support {
namespace {

/// The output function of the SplitMix64 generator.
std::uint64_t scramble(std::uint64_t word) {
  word = (word ^ (word >> 30U)) * 0xbf58476d1ce4e5b9U;
  word = (word ^ (word >> 27U)) * 0x94d049bb133111ebU;
  return word ^ (word >> 31U);
}

class Generator {
public:
  Generator(Data data, Type type)
      : data_(data), floating_(is_floating(type)), signed_(is_signed(type)),
        bits_(type == Type::boolean ? 1 : 8 * static_cast<unsigned>(size_of(type))),
        lowest_(lowest(type)), highest_(highest(type)),
        top_exponent_(type == Type::f64 ? 1023 : (type == Type::f16 ? 15 : 127)) {}

  Number operator()(std::uint64_t random) const {
    const double unit = static_cast<double>(random >> 11U) * 0x1p-53;
    const Number sign = signed_ && (random & 1U) != 0 ? -1 : 1;
    const auto whole = static_cast<Number>(random >> (64 - bits_));
    if (data_ == Data::uniform) {
      return floating_ ? unit : lowest_ + whole;
    }
    if (data_ == Data::wide) {
      const auto step = static_cast<int>(scramble(random) % (2 * top_exponent_ - 16));
      return sign * std::ldexp(1 + unit, 1 - top_exponent_ + step);
    }
    if (data_ == Data::signs) {
      return sign;
    }
    if (data_ == Data::factors) {
      constexpr std::array<Number, 4> near_one{0.875, 0.9375, 1.09375, 1.125};
      if (floating_) {
        return sign * (unit < 0.01 ? near_one.at((random >> 1U) % 4) : 1);
      }
      return bits_ == 1 ? static_cast<Number>(unit > 0.001)
                        : sign * static_cast<Number>((random >> 58U) | 1U);
    }
    if (data_ == Data::special && unit < 0.004) {
      const Number limit = (random & 2U) != 0 ? lowest_ : highest_;
      return floating_ && (random & 12U) == 0 ? sign * std::numeric_limits<Number>::quiet_NaN()
                                              : limit;
    }
    return bits_ == 1 ? whole : sign * static_cast<Number>((random >> 1U) % 4);
  }

private:
  Data data_;
  bool floating_;
  bool signed_;
  unsigned bits_;
  Number lowest_;
  Number highest_;
  int top_exponent_;
};

} // namespace

std::uint64_t random_word(std::uint64_t seed, std::int64_t index) {
  return scramble(scramble(seed + 1) + static_cast<std::uint64_t>(index) * 0x9e3779b97f4a7c15U);
}

std::vector<std::int64_t> segment_offsets(Lengths lengths, std::int64_t elements,
                                          std::int64_t typical, std::uint64_t seed) {
  std::vector<std::int64_t> offsets{0};
  const auto add = [&](std::int64_t length) {
    offsets.push_back(std::min(offsets.back() + length, elements));
  };
  const auto random = [&] { return random_word(seed, std::ssize(offsets)); };
  if (lengths == Lengths::one_giant) {
    const std::int64_t tiny = elements / typical;
    for (std::int64_t segment = 0; segment < tiny; ++segment) {
      add(segment == tiny / 2 ? std::max<std::int64_t>(elements - 2 * tiny, 0)
                              : static_cast<std::int64_t>(random() % 4));
    }
    add(elements);
  }
  while (offsets.back() < elements) {
    // A Pareto law of index 1.2, moved to start at 0. Its mean is 5 times its scale.
    const double unit = static_cast<double>((random() >> 11U) + 1) * 0x1p-53;
    const double drawn = static_cast<double>(typical) / 5 * (std::pow(unit, -1 / 1.2) - 1);
    add(lengths == Lengths::even ? typical : std::llround(drawn));
  }
  return offsets;
}

void generate(Data data, Type type, std::uint64_t seed, void* elements, std::int64_t count) {
  const Generator generator(data, type);
  for_each_index(count, count, [&](std::int64_t index) {
    write(type, elements, index, generator(random_word(seed, index)));
  });
}

void mirror(const Problem& problem, void* input, Number factor) {
  const Layout kept = problem.kept();
  const Layout along = problem.reduced();
  const std::int64_t last = along.size() - 1;
  const std::int64_t pairs = last / 2;
  for_each_index(kept.size() * pairs, problem.input.size(), [&](std::int64_t pair) {
    const std::int64_t start = kept.offset(pair / pairs);
    write(problem.type, input, start + along.offset(last - pair % pairs),
          factor * read(problem.type, input, start + along.offset(pair % pairs)));
  });
}

} // namespace support
