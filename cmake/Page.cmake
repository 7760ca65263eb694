# Builds the web page and the OpenAPI file into the server, as BuiltInFiles.

file(GLOB page_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/web/*.html ${PROJECT_SOURCE_DIR}/web/*.css
     ${PROJECT_SOURCE_DIR}/web/*.js ${PROJECT_SOURCE_DIR}/web/*.svg ${PROJECT_SOURCE_DIR}/docs/openapi.yaml)
foreach(file IN LISTS page_files)
  cmake_path(GET file FILENAME name)
  string(MAKE_C_IDENTIFIER ${name} variable)
  string(APPEND arrays "static const unsigned char ${variable}[] = {\n#embed \"${file}\"\n};\n")
  string(APPEND entries "  {\"${name}\", {reinterpret_cast<const char*>(${variable}), sizeof ${variable}}},\n")
endforeach()
file(CONFIGURE OUTPUT files.cc CONTENT [[
#include "server/files.h"
${arrays}
const std::map<std::string_view, std::string_view>& likeness::server::BuiltInFiles() {
  static const std::map<std::string_view, std::string_view> kFiles = {
${entries}};
  return kFiles;
}
]])
target_sources(likeness_server PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/files.cc)
set_property(SOURCE ${CMAKE_CURRENT_BINARY_DIR}/files.cc PROPERTY COMPILE_OPTIONS -Wno-c++26-extensions)
