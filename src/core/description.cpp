#include <truefold/detail/store/description.hpp>

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace truefold::detail {

std::string plain_name(const std::type_info& type) {
  const std::unique_ptr<char, void (*)(void*)> whole(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  std::string name;
  int depth = 0;
  for (const char letter : std::string_view(whole ? whole.get() : type.name())) {
    depth += letter == '<' ? 1 : 0;
    if (depth == 0) {
      name += letter;
    }
    depth -= letter == '>' ? 1 : 0;
  }
  return name.substr(name.rfind(':') + 1);
}

std::string call_text(const char* name, std::initializer_list<std::string> arguments) {
  std::string text;
  for (const std::string& argument : arguments) {
    text += (text.empty() ? "" : ", ") + argument;
  }
  return name + ("(" + text + ")");
}

} // namespace truefold::detail
