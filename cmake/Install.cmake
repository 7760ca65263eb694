# The library finds lib/likeness and share/likeness from its own place, so a prefix can be moved.

set_property(TARGET likeness PROPERTY INSTALL_RPATH $ORIGIN/../lib)
install(TARGETS likeness_library EXPORT likeness
        LIBRARY DESTINATION lib COMPONENT engine
        FILE_SET HEADERS DESTINATION include)
install(TARGETS likeness_ffmpeg LIBRARY DESTINATION lib/likeness COMPONENT engine)
install(DIRECTORY ${LIKENESS_DATA_FOLDER}/builtin ${LIKENESS_DATA_FOLDER}/catalogue
        DESTINATION share/likeness COMPONENT engine)
if(TARGET likeness_torch)
  install(TARGETS likeness_torch LIBRARY DESTINATION lib/likeness)
endif()
install(TARGETS likeness RUNTIME DESTINATION bin)
install(DIRECTORY deploy DESTINATION share/likeness)
install(DIRECTORY docs DESTINATION share/doc/likeness)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/likeness)

# What the program prints of its own command line.
function(likeness_printed file)
  set(output ${PROJECT_BINARY_DIR}/share/${file})
  cmake_path(GET output PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${output} COMMAND likeness ${ARGN} > ${output} DEPENDS likeness VERBATIM)
  cmake_path(GET file PARENT_PATH destination)
  install(FILES ${output} DESTINATION share/${destination})
  set(printed ${printed} ${output} PARENT_SCOPE)
endfunction()
likeness_printed(man/man1/likeness.1 manual)
likeness_printed(bash-completion/completions/likeness completion bash)
likeness_printed(zsh/site-functions/_likeness completion zsh)
likeness_printed(fish/vendor_completions.d/likeness.fish completion fish)
add_custom_target(printed ALL DEPENDS ${printed})

include(CMakePackageConfigHelpers)
write_basic_package_version_file(likeness-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT likeness NAMESPACE likeness:: FILE likeness-targets.cmake DESTINATION lib/cmake/likeness)
install(FILES cmake/likeness-config.cmake ${PROJECT_BINARY_DIR}/likeness-config-version.cmake
        DESTINATION lib/cmake/likeness)
