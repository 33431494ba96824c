/*
 * The linker sends other files' calls of a function to its stand-in. CMakeLists.txt finds each
 * WRAP() and asks for that.
 */
#pragma once

/* Comes before the parameters and the body. The stand-in has to have the function's own type. */
#define WRAP(type, function)                                   \
    __typeof__(function) __wrap_##function, __real_##function; \
    type __wrap_##function
#define REAL(function) __real_##function
