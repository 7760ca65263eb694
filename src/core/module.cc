#include "core/module.h"

#include <gmodule.h>

#include "core/files.h"

namespace likeness {

std::expected<void*, std::string> LoadFunction(const char* module_name, const char* name) {
  GModule* module = g_module_open(ProgramModule(module_name).c_str(), G_MODULE_BIND_LAZY);
  void* function = nullptr;
  if (module == nullptr || g_module_symbol(module, name, &function) == FALSE)
    return std::unexpected(g_module_error());
  return function;
}

}  // namespace likeness
