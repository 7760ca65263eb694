#include "core/module.h"

#include <gmodule.h>

namespace likeness {

std::expected<void*, std::string> LoadFunction(const char* file, const char* name) {
  GModule* module = g_module_open(file, G_MODULE_BIND_LAZY);
  void* function = nullptr;
  if (module == nullptr || g_module_symbol(module, name, &function) == FALSE)
    return std::unexpected(g_module_error());
  return function;
}

}  // namespace likeness
