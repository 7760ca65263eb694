find_package(nanobind REQUIRED HINTS ${Python_SITELIB}/nanobind/cmake)

# build/python holds the whole package, to import from there.
set(package ${CMAKE_CURRENT_BINARY_DIR}/likeness)
file(MAKE_DIRECTORY ${package})
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/likeness likeness/*.py likeness/py.typed)
foreach(script IN LISTS scripts)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/likeness/${script} ${package}/${script} SYMBOLIC)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.cc)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_core PRIVATE likeness_inside)
target_compile_definitions(_core PRIVATE LIKENESS_VERSION="${PROJECT_VERSION}")
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN/lib EXCLUDE_FROM_ALL ON)
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD OFF COMPILE_WARNING_AS_ERROR OFF)

nanobind_add_stub(python_module MODULE likeness._core OUTPUT ${package}/_core.pyi INCLUDE_PRIVATE
                  PYTHON_PATH ${CMAKE_CURRENT_BINARY_DIR} DEPENDS _core)
set_property(TARGET python_module PROPERTY EXCLUDE_FROM_ALL ON)

install(TARGETS _core LIBRARY DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)
install(FILES ${package}/_core.pyi DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)
