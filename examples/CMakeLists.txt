# The example programs need CUDA to build. They run without a GPU, on the virtual device.
foreach(name first_program regrouping split)
  add_executable(${name} ${name}.cu)
  takt_configure(${name})
  target_link_libraries(${name} PRIVATE takt::executor)
  add_test(NAME ${name} COMMAND ${name} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.yaml)
endforeach()

add_library(perception_models STATIC perception/models.cu perception/perception.cpp)
takt_configure(perception_models)
target_include_directories(perception_models PUBLIC perception)
target_link_libraries(perception_models PUBLIC takt::executor PRIVATE CUDA::cublas CUDA::cufft)

add_executable(perception perception/main.cpp)
takt_configure(perception)
target_link_libraries(perception PRIVATE perception_models)

set_tests_properties(first_program PROPERTIES PASS_REGULAR_EXPRESSION "^10[0-9][0-9] [a-z]+ jobs")
set_tests_properties(regrouping PROPERTIES
  PASS_REGULAR_EXPRESSION "^threshold 32: .*kernel: refine, wcet: [1-9]")
set_tests_properties(split PROPERTIES PASS_REGULAR_EXPRESSION "^[1-9][0-9] [a-z]+ jobs.* 0 wrong")
add_test(NAME perception COMMAND perception ${CMAKE_CURRENT_SOURCE_DIR}/perception/perception.yaml)
set_tests_properties(perception PROPERTIES
  PASS_REGULAR_EXPRESSION "camera: [1-9][0-9]* jobs.* 0 wrong")
