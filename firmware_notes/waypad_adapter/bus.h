/* The console's wires.
 *
 *   D10 ATT, D11 CMD, D13 CLK   inputs, through a buffer
 *   D12 DAT, D9 ACK             outputs, each to a transistor that pulls its line low while the pin is high
 */
#pragma once

/* From here on, an interrupt serves each transaction. */
void bus_start(void);
