# A user's project. It gets takt from the git URL TAKT_GIT if that is set, and else as installed.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(TAKT_GIT)
  include(FetchContent)
  FetchContent_Declare(takt GIT_REPOSITORY ${TAKT_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(takt)
else()
  find_package(takt 0.1 REQUIRED)
endif()

add_executable(app container.cpp)
target_link_libraries(app PRIVATE takt::executor)
target_link_libraries(app PRIVATE ${CMAKE_DL_LIBS})
foreach(task control camera)
  add_library(${task} MODULE component.cpp)
  target_compile_definitions(${task} PRIVATE TASK="${task}")
  target_link_libraries(${task} PRIVATE takt::executor)
endforeach()

if(EXAMPLES)
  add_subdirectory(cuda)
endif()
