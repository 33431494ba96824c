# Copies of the programs whose crash points work. The linker finds those in crash.c, and so never
# takes the empty ones from libbase.a.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/crashing)

add_library(crash OBJECT crash.c)
target_link_libraries(crash PRIVATE os)

foreach(folder controller agent supervisor probe relay)
  add_executable(crashing-${folder} ${PROJECT_SOURCE_DIR}/src/${folder}/main.c)
  set_target_properties(crashing-${folder} PROPERTIES OUTPUT_NAME berth-${folder})
  target_link_libraries(crashing-${folder} PRIVATE crash ${folder})
endforeach()
