/* The clocks. */
#pragma once

#include "base/mem.h"

int64_t clock_wall_ms(void);
/* Never jumps; use it for every time-out. */
int64_t clock_steady_ms(void);
int64_t clock_steady_us(void);
/* The CPU time that the calling thread has had. */
int64_t clock_thread_ms(void);
/* The time left to a deadline on the steady clock, as poll() wants it. A deadline of 0 gives -1. */
int clock_until(int64_t deadline_ms);
void clock_sleep(int ms);
