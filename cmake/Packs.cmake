# Lays out the program's own data: the catalogue, and the packs whose weights are on this machine.

file(GLOB recipes CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/packs packs/*/*.json)
foreach(recipe IN LISTS recipes)
  configure_file(packs/${recipe} ${LIKENESS_DATA_FOLDER}/catalogue/${recipe} COPYONLY)
endforeach()

function(likeness_pack name place weights)
  file(GLOB recipe ${LIKENESS_DATA_FOLDER}/catalogue/${name}/*)
  set(folder ${LIKENESS_DATA_FOLDER}/${place})
  add_custom_command(
    OUTPUT ${folder}/${name}/manifest.json
    COMMAND ${CMAKE_COMMAND} -E env LIKENESS_MODELS=${folder}
            $<TARGET_FILE:likeness> models get ${name} --from ${weights}
    DEPENDS $<TARGET_OBJECTS:likeness_network> $<TARGET_OBJECTS:likeness_models> ${recipe}
    COMMENT "Installing the ${name} pack"
    VERBATIM)
  add_custom_target(${name}_pack ALL DEPENDS ${folder}/${name}/manifest.json)
endfunction()

likeness_pack(dlib builtin ${LIKENESS_DLIB_WEIGHTS})
if(BUILD_TESTING AND EXISTS ${LIKENESS_SHARED}/models)
  likeness_pack(standard models ${LIKENESS_SHARED}/models)
endif()
