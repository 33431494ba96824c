# Stand-ins for NVIDIA's software. Each library is alone in its folder, for LD_LIBRARY_PATH.

add_library(fake_scene STATIC nvml/scene.c)
target_link_libraries(fake_scene PUBLIC os)

function(fake_library folder name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER sources EXCLUDE REGEX "/scene\\.c$")
  add_library(fake_${folder} SHARED ${sources})
  set_target_properties(fake_${folder} PROPERTIES OUTPUT_NAME ${name} SUFFIX .so.1
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/${folder})
  target_compile_options(fake_${folder} PRIVATE -Wno-missing-prototypes)
  target_link_libraries(fake_${folder} PRIVATE fake_scene Threads::Threads)
  target_link_options(fake_${folder} PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endfunction()

fake_library(nvml nvidia-ml)
fake_library(cuda cuda)

add_executable(nvidia-smi smi/nvidia-smi.c)
set_target_properties(nvidia-smi PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/smi)
target_link_libraries(nvidia-smi PRIVATE fake_scene)

add_executable(nvidia-cuda-mps-control mps/nvidia-cuda-mps-control.c)
set_target_properties(nvidia-cuda-mps-control PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/mps)
target_link_libraries(nvidia-cuda-mps-control PRIVATE model os)
