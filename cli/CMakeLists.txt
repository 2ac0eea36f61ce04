find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(takt ${sources})
takt_configure(takt)
target_include_directories(takt PRIVATE .)
target_link_libraries(takt PRIVATE takt::executor CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
