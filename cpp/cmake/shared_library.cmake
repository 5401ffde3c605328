# The shared library, and what `cmake --install` puts in place.

# On Windows, a program would export the API too if it linked the objects that the DLL is made of.
set(shared_objects pdmcore_objects)
if(WIN32)
  set(shared_objects pdmcore_dll_objects)
  add_objects(${shared_objects})
endif()
target_compile_definitions(${shared_objects} PRIVATE PDMCORE_SHARED PDMCORE_BUILDING)
add_core(pdmcore pdmcore SHARED ${shared_objects})
target_compile_definitions(pdmcore INTERFACE PDMCORE_SHARED)
# The soname is that of the C interface, which only grows. The C++ interface has a version of its
# own in its symbols: see export.h.
set_target_properties(pdmcore PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION 0.1)
if(NOT WIN32)
  set_target_properties(pdmcore_static PROPERTIES OUTPUT_NAME pdmcore)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_link_options(pdmcore PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/cmake/exports.map)
endif()

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/pdmcore)
set(models_folder ${CMAKE_INSTALL_DATADIR}/pdmcore)
install(TARGETS pdmcore pdmcore_static EXPORT pdmcore)
install(DIRECTORY include/ TYPE INCLUDE)
install(DIRECTORY ${pdmcore_MODELS_DIR}/ DESTINATION ${models_folder}
        FILES_MATCHING PATTERN *.pdm PATTERN NOTICE PATTERN __pycache__ EXCLUDE)
install(EXPORT pdmcore NAMESPACE pdmcore:: FILE pdmcoreTargets.cmake DESTINATION ${package_folder})
configure_package_config_file(cmake/pdmcoreConfig.cmake.in pdmcoreConfig.cmake
    INSTALL_DESTINATION ${package_folder} PATH_VARS models_folder)
write_basic_package_version_file(pdmcoreConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/pdmcoreConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/pdmcoreConfigVersion.cmake DESTINATION ${package_folder})

# Relative to the file itself, so that the installed tree can be moved.
file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH to_models ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_DATADIR}/pdmcore)
set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER runtime INCLUDE REGEX "\\+\\+|^m$")
list(TRANSFORM runtime PREPEND -l)
list(JOIN runtime " " runtime)
if(NOT WIN32)
  # The loader does not search a private prefix by itself.
  set(run_path " -Wl,-rpath,\${libdir}")
endif()
configure_file(cmake/pdmcore.pc.in pdmcore.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/pdmcore.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
