add_executable(conf-dump conf-dump.c)
target_link_libraries(conf-dump PRIVATE conf proto)
