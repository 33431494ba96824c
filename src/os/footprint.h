/* The memory that this process holds. */
#pragma once

/*
 * Gives back the free part of the heap, and unmaps the pages of code and constants that have been
 * used so far. Those that are needed again come back from the page cache.
 */
void footprint_shrink(void);
