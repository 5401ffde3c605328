# The C API as WebAssembly, and the folder that `pdmcore export` copies.
set(exports
    malloc free pdm_last_error
    pdm_model_from_memory pdm_model_point_count pdm_model_has_detector pdm_model_uses_colour
    pdm_model_has_depth pdm_model_attribute_count pdm_model_attribute_name pdm_model_free
    pdm_fitter_new pdm_fit_box pdm_fit_points pdm_find pdm_confirm pdm_find_truncated
    pdm_fitter_free
    pdm_tracker_new pdm_tracker_start_box_within pdm_tracker_start_points_within
    pdm_tracker_update
    pdm_tracker_hidden pdm_tracker_searching pdm_tracker_wants_candidates pdm_tracker_reset
    pdm_tracker_free)
list(TRANSFORM exports PREPEND _)
list(JOIN exports , exports)

add_executable(core clock.cpp)
target_include_directories(core PRIVATE ../cpp/src)
target_link_libraries(core PRIVATE pdmcore::static)
target_link_options(core PRIVATE
    --no-entry -sEXPORT_ES6 -sENVIRONMENT=web,worker -sFILESYSTEM=0
    -sEXPORTED_FUNCTIONS=${exports} -sEXPORTED_RUNTIME_METHODS=HEAPU8,UTF8ToString)

set(site ${PROJECT_SOURCE_DIR}/src/pdmcore/site)
add_custom_target(site ALL
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${site}
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/page ${site}
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/module ${site}/pdmcore
    COMMAND ${CMAKE_COMMAND} -E copy core.js core.wasm ${PROJECT_SOURCE_DIR}/LICENSE ${site}/pdmcore
    COMMAND ${CMAKE_COMMAND} -DTEMPLATE=${CMAKE_CURRENT_SOURCE_DIR}/sources.sha256.in
            -DOUTPUT=${site}/sources.sha256 -P ${PROJECT_SOURCE_DIR}/cpp/cmake/source_digest.cmake
    VERBATIM)
add_dependencies(site core)
