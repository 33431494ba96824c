add_executable(berth-fleet main.c puppet.c)
target_link_libraries(berth-fleet PRIVATE net m)
