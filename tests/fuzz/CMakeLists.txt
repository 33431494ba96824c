file(GLOB sources CONFIGURE_DEPENDS *.c)
if(BERTH_FUZZ)
  list(FILTER sources EXCLUDE REGEX "/replay\\.c$")
  add_link_options(-fsanitize=fuzzer)
else()
  list(FILTER sources EXCLUDE REGEX "/libfuzzer\\.c$")
endif()

# See wrap.h.
set_property(DIRECTORY PROPERTY CMAKE_CONFIGURE_DEPENDS commands.c folder.c stage.c)
foreach(source commands.c folder.c stage.c)
  file(STRINGS ${source} wraps REGEX "^WRAP")
  list(TRANSFORM wraps REPLACE "^WRAP\\([^,]*, ([a-z_]+)\\).*" "LINKER:--wrap=\\1")
  add_link_options(${wraps})
endforeach()

add_executable(berth-fuzz ${sources})
target_link_libraries(berth-fuzz PRIVATE cli controller relay)
target_compile_options(berth-fuzz PRIVATE -Wno-unused-parameter)
