takt_library(executor)
target_link_libraries(takt_executor
  PUBLIC takt::analysis
  PRIVATE fmt::fmt Threads::Threads ${CMAKE_DL_LIBS} $<BUILD_INTERFACE:Boost::headers>)
# Shared objects that each hold a copy of the library find one executor through this symbol, so a
# program that holds a copy too must export it.
target_link_options(takt_executor INTERFACE LINKER:--undefined=takt_executors_v1,--export-dynamic-symbol=takt_executors_v1)

if(TAKT_HAS_CUDA)
  file(GLOB_RECURSE device_sources CONFIGURE_DEPENDS cuda/*.cpp cuda/*.cu)
  target_sources(takt_executor PRIVATE ${device_sources})
  target_include_directories(takt_executor PRIVATE .)
  # Static, so that a machine with no driver can still start the program and analyse.
  target_link_libraries(takt_executor PUBLIC CUDA::cudart_static)
else()
  target_sources(takt_executor PRIVATE no_cuda.cpp)
endif()
