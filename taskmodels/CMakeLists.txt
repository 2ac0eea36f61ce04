takt_library(taskmodels)
target_link_libraries(takt_taskmodels PRIVATE fmt::fmt ${takt_yaml}
  $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
