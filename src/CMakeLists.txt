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
endfunction()

layer(base)
layer(model base)
layer(sched model)
layer(core sched)
layer(conf model)
layer(proto model PkgConfig::jansson)
layer(os base)
layer(gpu model os Threads::Threads ${CMAKE_DL_LIBS})
layer(spool proto os)
layer(net base PkgConfig::libuv PkgConfig::libzmq)
layer(store proto PkgConfig::sqlite3)

layer(cli conf gpu proto os)
layer(controller conf core store net proto os)
layer(agent gpu spool net)
layer(supervisor spool)
layer(probe gpu proto PkgConfig::hwloc)

program(berth cli)
program(berth-controller controller)
program(berth-agent agent)
program(berth-supervisor supervisor)
program(berth-probe probe)

foreach(command sacct sbatch scancel scontrol sinfo slurmd squeue srun)
  add_custom_command(TARGET berth POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink berth ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${command})
endforeach()
