# Each folder is a target, and may include only what its line lists and what those use.
# tools/check-layers.py holds the code to these lines.

function(layer folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER sources EXCLUDE REGEX "/${folder}/main\\.c$")
  add_library(${folder} STATIC ${sources})
  target_include_directories(${folder} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${folder} PUBLIC ${ARGN})
endfunction()

function(program name folder)
  add_executable(${name} ${folder}/main.c)
  target_link_libraries(${name} PRIVATE ${folder})
  install(TARGETS ${name} DESTINATION bin)
endfunction()

layer(base)
layer(model base)
layer(sched model m)
layer(core sched)
layer(conf model)
layer(proto model PkgConfig::jansson)
layer(os base)
layer(gpu model os Threads::Threads ${CMAKE_DL_LIBS})
layer(spool proto os)
layer(streams proto os)
layer(client proto os)
layer(net proto os PkgConfig::libuv PkgConfig::libzmq resolv)
target_link_options(net INTERFACE LINKER:-u,net_has_own_accept) # net/accept.c
layer(store proto PkgConfig::sqlite3)

layer(cli client conf gpu streams)
layer(controller conf core store net proto os)
layer(agent gpu spool net)
layer(supervisor spool Threads::Threads ${CMAKE_DL_LIBS})
layer(backup store os)
layer(doctor conf gpu proto)
layer(relay streams PkgConfig::libzmq pmix_header ${CMAKE_DL_LIBS})
layer(top client PkgConfig::ncursesw)
layer(probe gpu proto PkgConfig::hwloc)
layer(web client PkgConfig::libmicrohttpd Threads::Threads m)

program(berth cli)
program(berth-controller controller)
program(berth-agent agent)
program(berth-supervisor supervisor)
program(berth-relay relay)
program(berth-probe probe)
program(berth-top top)
program(berth-doctor doctor)
program(berth-backup backup)
program(berth-web web)

file(GLOB page CONFIGURE_DEPENDS web/page/*)
add_custom_command(OUTPUT page_files.c DEPENDS ${page} web/embed.cmake
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=page_files.c -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/web/page
    -P ${CMAKE_CURRENT_SOURCE_DIR}/web/embed.cmake)
target_sources(web PRIVATE page_files.c)

foreach(command sacct sacctmgr salloc sbatch scancel scontrol sdiag seff sinfo slurmctld slurmd
    sprio squeue sreport srun sshare sstat)
  add_custom_command(TARGET berth POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink berth ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${command})
  install(FILES ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${command} DESTINATION bin)
endforeach()
