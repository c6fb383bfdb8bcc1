/* Time since the last reset, in ticks of 4 us. It wraps after 4.8 hours, so use only differences. */
#pragma once

#include <stdint.h>

#define TICKS_PER_MS 250UL

/* Also wakes the main loop every 16 ms. */
void clock_start(void);

/* Must be called at least every 262 ms. */
uint32_t clock_now(void);
