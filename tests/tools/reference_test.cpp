// The reference judges every other test, so it is itself checked on answers spelled out.
#include <harness/harness.hpp>

#include <cmath>

using namespace tests;

TEST_CASE("The reference accepts the right results and no others", "[reference]") {
  const std::vector<Number> values{3, -1, 4, -1, 4, 2};
  const std::map<Op, Number> right{{Op::sum, 11},
                                   {Op::prod, 96},
                                   {Op::min, -1},
                                   {Op::max, 4},
                                   {Op::argmin, 1},
                                   {Op::argmax, 2},
                                   {Op::mean, 11.0L / 6},
                                   {Op::variance, 161.0L / 36},
                                   {Op::stddev, std::sqrt(161.0L) / 6},
                                   {Op::norm1, 15},
                                   {Op::norm2, std::sqrt(47.0L)},
                                   {Op::norminf, 4},
                                   {Op::logsumexp, std::log(std::exp(3.0L) + 2 * std::exp(-1.0L) +
                                                            2 * std::exp(4.0L) + std::exp(2.0L))},
                                   {Op::exact_sum, 11},
                                   {Op::count_nonzero, 6},
                                   {Op::any, 1},
                                   {Op::all, 1},
                                   {Op::bit_and, 0},
                                   {Op::bit_or, -1},
                                   {Op::bit_xor, 1}};
  for (const Type type : {Type::i8, Type::f16, Type::f64}) {
    for (const auto& [op, value] : right) {
      if (is_floating(type) ? op >= Op::bit_and : op == Op::exact_sum) {
        continue;
      }
      const Problem problem = make_problem(type, op, column_major({2, 3}), {0, 1});
      INFO(to_text(problem));
      const std::vector<Expected> expected =
          reference(problem, repeated_input(problem, values).origin());
      const auto verdict_on = [&](Number result) {
        const Buffer output(Memory::host, 8);
        write(problem.result(), output.data(), 0, result);
        return first_mismatch(problem, expected, output.data(), Accuracy::documented);
      };
      CHECK(verdict_on(value) == "");
      CHECK(verdict_on(value + (type == Type::f64 && problem.result() == Type::f64 ? 1e-8L : 1)) !=
            "");
    }
  }
}
