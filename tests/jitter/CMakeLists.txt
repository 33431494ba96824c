add_library(jitter OBJECT jitter.c)
target_compile_options(jitter PRIVATE -U_FORTIFY_SOURCE) # which has a poll() of its own

foreach(program berth berth-agent berth-controller berth-probe berth-relay berth-supervisor)
  target_link_libraries(${program} PRIVATE jitter)
endforeach()
