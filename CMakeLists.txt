cmake_minimum_required(VERSION 3.20)
project(berth C)

option(BERTH_WERROR "Treat warnings as errors" OFF)
option(BERTH_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(BERTH_JITTER "Build programs that pause at random, to bring out races" OFF)
option(BERTH_TESTS "Build the unit tests and stand-ins, which need cmocka" OFF)
option(BERTH_FUZZ "Build only the fuzzers, with libFuzzer, which needs clang" OFF)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

# Assertions stay on: they guard the state tables. Records are reached through their tables'
# offsets and one generic vector type, hence no strict aliasing. With interposition, position
# independence would keep a public function from being inlined in its own file.
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-g -fno-strict-aliasing -fno-semantic-interposition -fstack-protector-strong
  -Wall -Wextra -Wshadow -Wvla -Wformat=2 -Wmissing-prototypes -Wno-missing-field-initializers)
add_link_options(LINKER:-z,relro,-z,now,--as-needed)
# Each fork faults its code in anew, so a program keeps only what it uses, and has no PLT.
add_compile_options(-ffunction-sections -fdata-sections -fno-plt)
add_link_options(LINKER:--gc-sections)
if(BERTH_WERROR)
  add_compile_options(-Werror)
endif()
if(BERTH_SANITIZE)
  add_compile_options(-O1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
else()
  add_compile_options(-O2 -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
endif()
if(BERTH_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
foreach(library jansson libuv libzmq sqlite3 hwloc libmicrohttpd ncursesw)
  pkg_check_modules(${library} REQUIRED IMPORTED_TARGET ${library})
endforeach()
# Only its header: the relay loads the library when a step asks for it.
pkg_check_modules(pmix REQUIRED pmix>=4.1)
add_library(pmix_header INTERFACE)
target_include_directories(pmix_header SYSTEM INTERFACE ${pmix_INCLUDE_DIRS} ${pmix_INCLUDEDIR})

if(BERTH_FUZZ)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
  add_subdirectory(src EXCLUDE_FROM_ALL)
  add_subdirectory(tests/fuzz)
  return()
endif()

add_subdirectory(src)
if(BERTH_JITTER)
  add_subdirectory(tests/jitter)
endif()
add_subdirectory(packaging)
if(BERTH_TESTS)
  add_subdirectory(tests)
endif()
