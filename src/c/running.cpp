// The functions of truefold.h on running reductions.
#include "arguments.hpp"
#include "kokkos_owner.hpp"
#include "over_time.hpp"

namespace truefold::detail::c {
namespace {

template <class Running> Running& created(const char* call, Running* running) {
  if (running == nullptr) {
    reject(call, "the running reduction has not been created");
  }
  return *running;
}

void with_place(const char* call, const truefold_running& running,
                FunctionRef<const RunningPlace&> use) {
  void* const stream = running.field.stream;
  table::with_running_place(
      {call, running.field.input.on_device, stream, start_kokkos(call, stream)}, use);
}

/// Weights of doubles make doubles of floats.
void add_kinds(truefold_running& running) {
  const Invocation& field = running.field;
  const truefold_operator op = lowered(field).op;
  const auto add = [&](truefold_type type, bool has_weights) {
    const table::Roles form{
        .type = type_of(type), .values = {0}, .factors = {}, .weights = {has_weights ? 1 : -1}};
    running.forms.push_back({type, has_weights});
    running.kinds.push_back(entry_for(form, op, field.input.on_device).running->kind(field.ddof));
  };
  const bool is_real = field.type == TRUEFOLD_FLOAT || field.type == TRUEFOLD_DOUBLE;
  for (const bool has_weights : {false, true}) {
    if (!has_weights || (is_real && table::facts_of(op).has_weights)) {
      add(field.type, has_weights);
      if (has_weights && field.type == TRUEFOLD_FLOAT) {
        add(TRUEFOLD_DOUBLE, has_weights);
      }
    }
  }
}

void check_like_field(const Invocation& invocation, const Invocation& field) {
  const char* const call = invocation.call;
  if (invocation.input.type != field.type) {
    reject(call, std::string("the input holds ") + name_of(call, invocation.input.type) +
                     ", but the running reduction was created for " + name_of(call, field.type));
  }
  if (invocation.input.on_device != field.input.on_device) {
    reject(call,
           "the input and the running reduction must both be on the host, or both on the device");
  }
  if ((invocation.stream != nullptr && invocation.stream != field.stream) ||
      (invocation.ddof != 0 && invocation.ddof != field.ddof)) {
    reject(call, "a running reduction keeps the stream and the ddof that it was created with");
  }
}

} // namespace

truefold_running* create_running(const char* call, truefold_operator op, const Complete& complete) {
  auto running = std::make_unique<truefold_running>();
  run({call, op, {}, true}, [&](Invocation& invocation) {
    complete(invocation);
    invocation.type = invocation.input.type;
    if (invocation.type >= TRUEFOLD_COMPLEX_FLOAT) {
      reject(call, "a running reduction takes no complex numbers: give it each part by itself");
    }
    if (invocation.mask || invocation.weights || invocation.factors || invocation.skips_nan ||
        invocation.fill_value != nullptr) {
      reject(call, "masks, weights, factors and missing values go with each add");
    }
    invocation.has_output = false;
    running->field = invocation;
    invocation.instead = [&](const table::Call& /*checked*/) {
      add_kinds(*running);
      with_place(call, *running, [&](const RunningPlace& place) {
        running->states =
            std::make_unique<RunningStates>(place, running->field.input.layout, running->kinds[0]);
      });
    };
  });
  return running.release();
}

void add_to_running(const char* call, truefold_running* pointer, const Complete& complete) {
  truefold_running& running = created(call, pointer);
  const Invocation& field = running.field;
  run({call, field.op, field.type, true}, [&](Invocation& invocation) {
    complete(invocation);
    check_like_field(invocation, field);
    invocation.stream = field.stream;
    invocation.ddof = field.ddof;
    invocation.has_output = false;
    invocation.instead = [&](const table::Call& own) {
      const auto form = std::ranges::find_if(running.forms, [&](const RunningForm& each) {
        return type_of(each.type) == own.roles.type &&
               each.has_weights == own.roles.weights.is_given();
      });
      if (form == running.forms.end()) {
        reject(call, "the factors are wider than the field, which only a sum takes");
      }
      table::add_step(own, *running.states, running.kinds.at(form - running.forms.begin()));
    };
  });
}

void write_running_results(const char* call, const truefold_running* pointer,
                           const Complete& complete) {
  const truefold_running& running = created(call, pointer);
  const Invocation& field = running.field;
  const auto kind = std::ranges::find(running.kinds, running.states->kind(call)->description,
                                      &RunningKind::description);
  const RunningForm& form = running.forms.at(kind - running.kinds.begin());
  // The checks and the conventions are those of a reduction along no axes, of a stand-in.
  Array stand_in{running.states->field(), form.type, field.input.on_device};
  stand_in.element_bytes = bytes_of(call, form.type);
  for (int axis = 0; axis < stand_in.layout.rank(); ++axis) {
    stand_in.layout.strides[axis] = 0;
  }
  run({call, field.op, form.type, false}, [&](Invocation& invocation) {
    invocation.input = stand_in;
    invocation.weights = form.has_weights ? std::optional(stand_in) : std::nullopt;
    invocation.stream = field.stream;
    complete(invocation);
    if (const truefold_type expected = result_type(invocation);
        invocation.output.type != expected) {
      reject(call, std::string("the output holds ") + name_of(call, invocation.output.type) +
                       ", but " + (*kind)->description + " gives " + name_of(call, expected));
    }
    invocation.instead = [&](const table::Call& own) {
      table::write_results(own, *running.states);
    };
  });
}

void load_running(const char* call, truefold_running* running, const void* bytes, std::size_t size,
                  const Placement& placement) {
  with_place(call, created(call, running), [&](const RunningPlace& place) {
    running->states->load(place, saved_bytes(call, bytes, size), running->kinds, placement);
  });
}

} // namespace truefold::detail::c

using namespace truefold::detail;
using namespace truefold::detail::c;

truefold_status truefold_running_create(truefold_operator op, truefold_array field,
                                        const truefold_options* options,
                                        truefold_running** running) {
  constexpr const char* call = "truefold_running_create";
  return status_of([&] {
    truefold_running*& place = given(call, "the place for the running reduction", running);
    place = create_running(call, op,
                           [&](Invocation& invocation) { read_input(invocation, field, options); });
  });
}

void truefold_running_destroy(truefold_running* running) { delete running; }

truefold_status truefold_running_add(truefold_running* running, truefold_array input,
                                     const truefold_options* options) {
  return status_of([&] {
    add_to_running("truefold_running_add", running,
                   [&](Invocation& invocation) { read_input(invocation, input, options); });
  });
}

truefold_status truefold_running_results(const truefold_running* running, truefold_array output) {
  return status_of([&] {
    write_running_results("truefold_running_results", running, [&](Invocation& invocation) {
      invocation.output = array_of(invocation.call, "the output's rank", output);
    });
  });
}

truefold_status truefold_running_merge(truefold_running* running, const truefold_running* later) {
  constexpr const char* call = "truefold_running_merge";
  return status_of([&] {
    const std::string& own = created(call, running).kinds[0]->description;
    if (const std::string& other = created(call, later).kinds[0]->description; other != own) {
      reject(call, "the other one holds " + other + ", not " + own);
    }
    if (running->field.input.on_device != later->field.input.on_device) {
      reject(call, "both must be on the host, or both on the device");
    }
    with_place(call, *running,
               [&](const RunningPlace& place) { running->states->merge(place, *later->states); });
  });
}

truefold_status truefold_running_reset(truefold_running* running) {
  constexpr const char* call = "truefold_running_reset";
  return status_of([&] {
    with_place(call, created(call, running),
               [&](const RunningPlace& place) { running->states->reset(place); });
  });
}

truefold_status truefold_running_save(const truefold_running* running, void** bytes, size_t* size) {
  constexpr const char* call = "truefold_running_save";
  return status_of([&] {
    with_place(call, created(call, running), [&](const RunningPlace& place) {
      hand_over(call, running->states->save(place), bytes, size);
    });
  });
}

truefold_status truefold_running_load(truefold_running* running, const void* bytes, size_t size,
                                      const int64_t* offsets) {
  constexpr const char* call = "truefold_running_load";
  return status_of([&] {
    Placement placement;
    if (offsets != nullptr) {
      placement.offsets =
          AxisValues(std::span(offsets, created(call, running).field.input.layout.rank()));
    }
    load_running(call, running, bytes, size, placement);
  });
}
