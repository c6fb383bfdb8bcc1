/* A pseudo-terminal for a live host, and the pace of simulated time beside it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Gives its path. From now on, simulated time keeps to the wall clock. */
const char *port_open(void);
bool port_is_open(void);

/* As if the USB cable were pulled out. */
void port_unplug(void);

/* Simulated time runs as fast as it can, or as patience lets it. */
void port_hurry(void);

/* Once the host has spoken, simulated time stands still whenever it has been silent for this long. So a host that is
 * starved of the processor does not look dead. 0 switches that off. */
void port_set_patience(uint64_t cycles);

/* Moves bytes both ways, and waits for the wall clock. False, after a short wait, if time is to stand still. */
bool port_serve(void);
