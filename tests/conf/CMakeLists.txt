add_executable(conf-dump conf-dump.c)
target_link_libraries(conf-dump PRIVATE conf proto)

add_executable(conf-keys conf-keys.c)
target_link_libraries(conf-keys PRIVATE conf)

add_executable(job-options job-options.c)
target_link_libraries(job-options PRIVATE cli)
