pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)

# unit/test_LAYER_TOPIC.c is a program that tests src/LAYER.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
  cmake_path(GET source STEM name)
  string(REGEX REPLACE "^test_([a-z]+).*" "\\1" layer ${name})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${layer} PkgConfig::cmocka)
  target_compile_options(${name} PRIVATE -Wno-unused-parameter)
endforeach()

add_subdirectory(conf)
add_subdirectory(crash)
add_subdirectory(fakes)
add_subdirectory(fuzz)
add_subdirectory(sim)
add_subdirectory(../bench/fleet fleet)
