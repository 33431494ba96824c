# What is installed beside the programs, which src/CMakeLists.txt installs.

# The prefix may be given as late as `cmake --install`. Its % and blanks are escaped for systemd.
function(install_with_paths name destination)
  install(CODE "
    string(REPLACE % %% BIN \"\${CMAKE_INSTALL_PREFIX}/bin\")
    string(REPLACE \" \" [[\\x20]] BIN \"\${BIN}\")
    configure_file(\"${CMAKE_CURRENT_SOURCE_DIR}/systemd/${name}.in\"
      \"${CMAKE_CURRENT_BINARY_DIR}/${name}\" @ONLY)")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION ${destination})
endfunction()

foreach(unit controller agent jobs web)
  install_with_paths(berth-${unit}.service lib/systemd/system)
endforeach()
install_with_paths(slurmd-gpus.conf share/berth)
install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND
  \"${CMAKE_CURRENT_SOURCE_DIR}/write-help\" \"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}\"
  \"${CMAKE_CURRENT_BINARY_DIR}/share\")")
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/share DESTINATION .)
install(FILES ../README.md DESTINATION share/doc/berth)
install(DIRECTORY ../docs DESTINATION share/doc/berth)
