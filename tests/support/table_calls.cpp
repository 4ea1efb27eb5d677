// truefold's own engines, which call the library's table for the SUPPORT_TYPES.
#include "engine.hpp"

#include <table/table.hpp>

namespace support {
namespace {

namespace tf = truefold::detail;
namespace table = tf::table;

/// In the order of Op.
constexpr std::array<truefold_operator, all_ops.size()> operators{
    TRUEFOLD_SUM,       TRUEFOLD_PROD,      TRUEFOLD_MIN,           TRUEFOLD_MAX,
    TRUEFOLD_ARGMIN,    TRUEFOLD_ARGMAX,    TRUEFOLD_MEAN,          TRUEFOLD_VARIANCE,
    TRUEFOLD_STDDEV,    TRUEFOLD_NORM1,     TRUEFOLD_NORM2,         TRUEFOLD_NORMINF,
    TRUEFOLD_LOGSUMEXP, TRUEFOLD_EXACT_SUM, TRUEFOLD_COUNT_NONZERO, TRUEFOLD_ANY,
    TRUEFOLD_ALL,       TRUEFOLD_BIT_AND,   TRUEFOLD_BIT_OR,        TRUEFOLD_BIT_XOR};

template <bool OnGpu> const table::Entry* entry_of(Type type, Op op) {
  using enum table::Type;
  return table::find<table::Form::plain, OnGpu, SUPPORT_TYPES>(
      static_cast<table::Type>(type), operators.at(static_cast<std::size_t>(op)));
}

tf::Argument argument_of(const void* data, Type type, const Layout& layout) {
  return {data, static_cast<int>(size_of(type)),
          tf::strided_layout(layout.extents, layout.strides)};
}

template <bool OnGpu> table::Call call_of(const Problem& problem, tf::Argument& input) {
  return {problem.output.extents.empty() ? "truefold::reduce_1d" : "truefold::reduce_axis",
          *entry_of<OnGpu>(problem.type, problem.op),
          {&input, 1},
          problem.axes,
          argument_of(nullptr, problem.result(), problem.output),
          0,
          OnGpu ? gpu_queue() : nullptr,
          OnGpu && problem.to_host};
}

template <bool OnGpu> Call make(const Problem& problem) {
  tf::Argument array = argument_of(nullptr, problem.type, problem.input);
  return [array, model = call_of<OnGpu>(problem, array)](const void* input, void* output) {
    tf::Argument own = array;
    table::Call call = model;
    own.data = input;
    call.inputs = {&own, 1};
    call.output.data = output;
    table::reduce(call);
  };
}

template <bool OnGpu> bool add() {
  Engine& engine =
      register_engine({"truefold", OnGpu ? Memory::gpu : Memory::host, Accuracy::documented});
  for (const Type type : all_types) {
    for (const Op op : all_ops) {
      if (is_built(type, op) && entry_of<OnGpu>(type, op) != nullptr) {
        engine.makers[{type, op}] = make<OnGpu>;
      }
    }
  }
  return true;
}

constexpr bool has_gpu = TRUEFOLD_DETAIL_HAS_GPU;
[[maybe_unused]] const bool added = add<false>();
[[maybe_unused]] const bool added_on_gpu = has_gpu && add<has_gpu>();

} // namespace

std::string plan_of(Memory memory, const Problem& problem, const void* input) {
  if (!find_engine(memory, "truefold")->makers.contains({problem.type, problem.op})) {
    return "";
  }
  tf::Argument array = argument_of(input, problem.type, problem.input);
  const auto make_call =
      std::array{call_of<false>, call_of<has_gpu>}[memory == Memory::gpu ? 1 : 0];
  return table::plan(make_call(problem, array));
}

} // namespace support
