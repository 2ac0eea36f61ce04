set(CMAKE_CUDA_ARCHITECTURES 75)
enable_language(CUDA)
add_executable(first_program ${EXAMPLES}/first_program.cu every_header.cu)
target_link_libraries(first_program PRIVATE takt::executor)
