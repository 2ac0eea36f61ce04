# The example programs need CUDA to build. They run without a GPU, on the virtual device.
add_executable(first_program first_program.cu)
takt_configure(first_program)
target_link_libraries(first_program PRIVATE takt::executor)

add_library(perception_models STATIC perception/models.cu perception/perception.cpp)
takt_configure(perception_models)
target_include_directories(perception_models PUBLIC perception)
target_link_libraries(perception_models PUBLIC takt::executor PRIVATE CUDA::cublas CUDA::cufft)

add_executable(perception perception/main.cpp)
takt_configure(perception)
target_link_libraries(perception PRIVATE perception_models)

add_test(NAME first_program COMMAND first_program ${CMAKE_CURRENT_SOURCE_DIR}/first_program.yaml)
set_tests_properties(first_program PROPERTIES PASS_REGULAR_EXPRESSION "^10[0-9][0-9] [a-z]+ jobs")
add_test(NAME perception COMMAND perception ${CMAKE_CURRENT_SOURCE_DIR}/perception/perception.yaml)
set_tests_properties(perception PROPERTIES
  PASS_REGULAR_EXPRESSION "camera: [1-9][0-9]* jobs.* 0 wrong")
