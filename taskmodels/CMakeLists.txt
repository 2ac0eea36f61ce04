takt_library(taskmodels)
target_link_libraries(takt_taskmodels PRIVATE fmt::fmt ${takt_yaml}
  $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
set_source_files_properties(src/version.cpp PROPERTIES
  COMPILE_DEFINITIONS TAKT_VERSION="${PROJECT_VERSION}")
include(${PROJECT_SOURCE_DIR}/cmake/importers.cmake)
set(TAKT_HAS_IMPORTERS ${TAKT_HAS_IMPORTERS} PARENT_SCOPE)
