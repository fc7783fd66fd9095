# The installed package. Its parts find each other by relative paths, so the
# prefix can be moved.

include(CMakePackageConfigHelpers)

set(destinations
  RUNTIME DESTINATION bin COMPONENT Tools
  LIBRARY DESTINATION lib COMPONENT Tools
  ARCHIVE DESTINATION lib COMPONENT Tools)
set(exported Espalier EspalierPlugin espalier espalier-lsp-server espalier-opt
             espalier-translate)
install(TARGETS ${exported} EXPORT EspalierTargets ${destinations})
# What `espalier` links programs with.
install(TARGETS EspalierRuntime ${destinations})
if(MPI_FOUND)
  install(TARGETS EspalierMPI EspalierMPIModule ${destinations})
endif()

install(DIRECTORY include/ DESTINATION include COMPONENT Development
  FILES_MATCHING PATTERN *.h PATTERN *.td)
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/espalier DESTINATION include
  COMPONENT Development
  FILES_MATCHING PATTERN *.h.inc PATTERN CMakeFiles EXCLUDE)
install(DIRECTORY docs examples DESTINATION share/doc/espalier
  COMPONENT Documentation PATTERN __pycache__ EXCLUDE
  REGEX docs/CMakeLists.txt EXCLUDE)
install(FILES README.md LICENSE DESTINATION share/doc/espalier
  COMPONENT Documentation)

set(package_dir lib/cmake/Espalier)
configure_package_config_file(cmake/EspalierConfig.cmake.in
  EspalierConfig.cmake INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(EspalierConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/EspalierConfig.cmake
              ${PROJECT_BINARY_DIR}/EspalierConfigVersion.cmake
  DESTINATION ${package_dir} COMPONENT Development)
install(EXPORT EspalierTargets NAMESPACE Espalier:: DESTINATION ${package_dir}
  COMPONENT Development)

# A project that uses add_subdirectory gets the same names.
foreach(target IN LISTS exported)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "EXECUTABLE")
    add_executable(Espalier::${target} ALIAS ${target})
  else()
    add_library(Espalier::${target} ALIAS ${target})
  endif()
endforeach()
set(ESPALIER_INCLUDE_DIRS ${PROJECT_SOURCE_DIR}/include
  ${PROJECT_BINARY_DIR}/include CACHE INTERNAL "")

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Package.cmake)
endif()
