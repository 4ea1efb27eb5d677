#include "npy.hpp"
#include "options.hpp"
#include "output_file.hpp"
#include "report.hpp"
#include "shape_list.hpp"

#include <support/generators.hpp>

#include <algorithm>
#include <iostream>
#include <numeric>

namespace bench {
namespace {

using namespace support;

template <class Item>
std::vector<Item> or_else(const std::vector<Item>& given, const std::vector<Item>& defaults) {
  return given.empty() ? defaults : given;
}

const std::vector<Operation> listed_operations{
    {Op::sum},       {Op::sum, Operation::Variant::to_host},   {Op::argmax}, {Op::variance},
    {Op::exact_sum}, {Op::exact_sum, Operation::Variant::wide}};

std::vector<Type> types_of(const Options& options) {
  return or_else(options.types,
                 options.csv.empty() ? std::vector{Type::f32} : std::vector{Type::f32, Type::f64});
}

void print_machine(Memory memory) {
  if (memory == Memory::gpu) {
    std::cout << BENCH_BACKEND " backend on " << gpu_name() << "\n\n";
  } else {
    std::cout << "Kokkos backend on " << Runtime::host_threads()
              << " CPU threads (CUB runs only on a GPU)\n\n";
  }
}

std::vector<Case> cases_of(const Options& options) {
  if (!options.shapes.empty()) {
    return read_shape_list(options.shapes, std::cerr);
  }
  if (options.random > 0) {
    return random_cases(options.random, options.seed.value_or(1));
  }
  return options.csv.empty() ? typical_cases() : listed_cases();
}

/// The host holds an input of `elements`, and the reference and two engines each hold a result.
void check_room(const Case& shape, std::int64_t elements, Type type, Memory memory) {
  const DenseForm form = shape.form();
  const std::int64_t room = std::min(free_bytes(Memory::host), free_bytes(memory));
  if (elements * size_of(type) + form.outer * form.inner * std::int64_t{sizeof(Expected) + 16} >
      room) {
    throw std::runtime_error("timing and checking " + shape.family + " " +
                             to_text(shape.layout.extents) + " of " + name_of(type) +
                             " needs more memory than the " + std::to_string(room >> 20) +
                             " MiB available");
  }
}

void run_cases(const Options& options, const std::vector<Case>& cases, Memory memory,
               Report& report) {
  const bool listed = !options.csv.empty() && options.random == 0;
  const std::vector<Type> types = types_of(options);
  const std::vector<Operation> operations =
      or_else(options.operations, listed ? listed_operations : std::vector<Operation>{{Op::sum}});
  const Case& longest = *std::ranges::max_element(cases, {}, &Case::span);
  const std::int64_t elements = longest.span();
  const Type widest = std::ranges::max(types, {}, size_of);
  check_room(longest, elements, widest, memory);
  for (const Case& shape : cases) {
    check_room(shape, elements, widest, memory);
  }

  std::size_t done = 0;
  for (const Type type : types) {
    const Buffer input(Memory::host, elements * size_of(type));
    const Operation* previous = nullptr;
    for (const Operation& operation : operations) {
      if (options.operations.empty() && !is_built(type, operation.op)) {
        continue;
      }
      if (previous == nullptr || previous->data() != operation.data() || previous->cancels()) {
        generate(operation.data(), type, 1, input.data(), elements);
      }
      previous = &operation;
      for (const Case& shape : cases) {
        Problem problem = make_problem(type, operation.op, shape.layout, shape.axes);
        problem.to_host = operation.to_host();
        ++done;
        if (problem.to_host && problem.output.size() > 1) {
          continue;
        }
        if (problem.output.size() == 1) {
          // reduce_1d's form.
          problem.axes.resize(shape.layout.extents.size());
          std::iota(problem.axes.begin(), problem.axes.end(), 0);
          problem.output = {};
        }
        const bool with_strategies =
            shape.with_strategies && operation.op == Op::sum && !operation.to_host();
        if (operation.cancels()) {
          mirror(problem, input.data() + shape.offset * size_of(type));
        }
        report.add(
            shape, type, operation,
            compare(shape, problem, input, {memory, options.implementations, with_strategies}));
        std::cerr << '[' << done << '/' << types.size() * operations.size() * cases.size() << "] ";
        report.print_latest(std::cerr);
      }
    }
  }
}

void run_composites(const Options& options, Memory memory, Report& report) {
  const std::vector<Kind> usual{Kind::fused,      Kind::dot,      Kind::exact_dot,
                                Kind::masked_sum, Kind::segments, Kind::by_key};
  for (const Type type : types_of(options)) {
    for (const Kind kind : options.names_operations() ? options.composites : usual) {
      if (!is_built(type, kind)) {
        continue;
      }
      for (const Cutting& cutting : cuttings(kind, !options.csv.empty())) {
        const CompositeCase composite(kind, type, composite_length, cutting.lengths,
                                      cutting.typical);
        report.add(cutting, composite.form(),
                   compare(composite, {memory, options.implementations, false}));
        report.print_latest(std::cerr);
      }
    }
  }
}

void run_workloads(const Options& options, Memory memory, Report& report) {
  for (const Type type : types_of(options)) {
    std::vector<NamedWorkload> all =
        options.expressions > 0
            ? random_workloads(type, memory, options.expressions, options.seed.value_or(1))
            : model_workloads(type, memory);
    std::erase_if(all, [&](const NamedWorkload& named) {
      return options.has_only_workloads() ? named.name.find(options.model_name) == std::string::npos
                                          : !named.is_typical;
    });
    if (all.empty()) {
      throw std::invalid_argument("no workload's name holds '" + options.model_name + "'");
    }
    for (const NamedWorkload& named : all) {
      report.add(named, compare(named, {memory, options.implementations, false}));
      report.print_latest(std::cerr);
    }
  }
}

Integers checked_axes(const Integers& given, const Integers& extents) {
  const std::int64_t rank = std::ssize(extents);
  Integers axes;
  for (const std::int64_t axis : given) {
    if (axis < -rank || axis >= rank) {
      throw std::invalid_argument("axis " + std::to_string(axis) +
                                  " is out of range for the shape " + to_text(extents));
    }
    if (std::ranges::count(axes, (axis + rank) % rank) > 0) {
      throw std::invalid_argument("axis " + std::to_string((axis + rank) % rank) +
                                  " is repeated in " + to_text(given));
    }
    axes.push_back((axis + rank) % rank);
  }
  if (given.empty()) {
    axes.resize(rank);
    std::iota(axes.begin(), axes.end(), 0);
  }
  return axes;
}

/// Returns the last result, with its problem.
std::pair<Problem, Buffer> run_input(const Options& options, Memory memory, Report& report) {
  const std::int64_t room = std::min(free_bytes(Memory::host), free_bytes(memory));
  const NpyArray array = read_npy(options.input, room);
  const Case shape{std::filesystem::path(options.input).filename().string(), array.layout,
                   checked_axes(options.axes, array.layout.extents)};
  std::vector<std::string> implementations = options.implementations;
  if (!implementations.empty()) {
    implementations.emplace_back("truefold");
  }

  std::vector<std::pair<Problem, Buffer>> results;
  for (const Operation& operation : or_else(options.operations, {{Op::sum}})) {
    Problem problem = make_problem(array.type, operation.op, shape.layout, shape.axes);
    if (array.fortran_order) {
      problem.output = column_major(problem.output.extents);
    }
    problem.to_host = operation.to_host();
    if (problem.to_host && !problem.output.extents.empty()) {
      throw std::invalid_argument("sum_to_host reduces the whole array, so it takes no --axis");
    }
    check_room(shape, 0, array.type, memory);
    const Comparison comparison =
        compare(shape, problem, array.elements, {memory, implementations, false});
    report.add(shape, array.type, operation, comparison);
    results.emplace_back(problem, comparison.result);
    std::cout << describe_result(problem, results.back().second) << "\nplan: " << comparison.plan
              << "\n\n";
  }
  return results.back();
}

int run(const Options& options) {
  const Memory memory = BENCH_HAS_GPU ? Memory::gpu : Memory::host;
  if (const std::string obstacle = memory == Memory::gpu ? gpu_obstacle() : Runtime::obstacle();
      !obstacle.empty()) {
    throw std::runtime_error(obstacle + ". BACKEND=OpenMP with a host-only Kokkos runs on the CPU");
  }
  for (const std::string& name : options.implementations) {
    check_implementation(memory, name);
  }
  if (std::error_code absent; std::filesystem::equivalent(options.input, options.output, absent)) {
    throw std::invalid_argument("--output would overwrite the input " + options.input);
  }
  if (std::error_code absent; std::filesystem::equivalent(options.shapes, options.csv, absent)) {
    throw std::invalid_argument("--csv would overwrite the shapes in " + options.shapes);
  }
  const std::vector<Case> cases = cases_of(options);
  const std::string path = options.csv + options.output;
  const std::optional<OutputFile> file =
      path.empty() ? std::nullopt : std::optional(OutputFile(path));

  const Runtime runtime;
  Report report([&](const Report& so_far) {
    if (!options.csv.empty() && file && file->can_be_rewritten()) {
      file->write([&](std::ostream& stream) { so_far.write_csv(stream); });
    }
  });
  std::function<void(std::ostream&)> content = [&](std::ostream& stream) {
    report.write_csv(stream);
  };
  if (options.has_only_workloads()) {
    run_workloads(options, memory, report);
  } else if (options.input.empty()) {
    if (!options.operations.empty() || !options.names_operations()) {
      run_cases(options, cases, memory, report);
    }
    if (!options.has_own_shapes()) {
      run_composites(options, memory, report);
    }
    if (!options.has_own_shapes() && !options.names_operations() && options.csv.empty() &&
        options.types.empty()) {
      run_workloads(options, memory, report);
    }
  } else {
    content = [result = run_input(options, memory, report)](std::ostream& stream) {
      write_npy(stream, result.first.result(), result.first.output, result.second.data());
    };
  }
  print_machine(memory);
  report.print_table(std::cout);
  if (options.input.empty()) {
    report.print_summary(std::cout);
  }
  std::cout.flush();
  if (file) {
    file->write(content);
  }
  return report.print_faults(std::cerr) ? 1 : 0;
}

} // namespace
} // namespace bench

int main(int argc, char** argv) {
  try {
    const std::optional<bench::Options> options = bench::parse_options(argc, argv);
    return options ? bench::run(*options) : 0;
  } catch (const std::bad_alloc&) {
    std::cerr << "truefold_bench: out of host memory\n";
  } catch (const std::exception& error) {
    std::cerr << "truefold_bench: " << error.what() << '\n';
  }
  return 2;
}
