file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(berth-sim ${sources})
target_link_libraries(berth-sim PRIVATE core store m)
