cmake_minimum_required(VERSION 3.20)
project(berth C)

option(BERTH_WERROR "Treat warnings as errors" OFF)
option(BERTH_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(BERTH_TESTS "Build the unit tests and stand-ins, which need cmocka" OFF)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

# Assertions stay on: they guard the state tables. Records are reached through their tables'
# offsets and one generic vector type, hence no strict aliasing.
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-g -fno-strict-aliasing -fstack-protector-strong
  -Wall -Wextra -Wshadow -Wvla -Wformat=2 -Wmissing-prototypes -Wno-missing-field-initializers)
add_link_options(LINKER:-z,relro,-z,now,--as-needed)
if(BERTH_WERROR)
  add_compile_options(-Werror)
endif()
if(BERTH_SANITIZE)
  add_compile_options(-O1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
else()
  add_compile_options(-O2 -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
foreach(library jansson libuv libzmq sqlite3 hwloc)
  pkg_check_modules(${library} REQUIRED IMPORTED_TARGET ${library})
endforeach()

add_subdirectory(src)
if(BERTH_TESTS)
  add_subdirectory(tests)
endif()
