/* The serial line, with its noise, and the chip's receiver.
 *
 * simavr's own receiver keeps 63 unread bytes and ignores the baud rate. This one keeps two, as the chip does, and
 * fails at a third.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct uart_figures {
    unsigned most_waiting, damaged_in, damaged_out;
};
extern struct uart_figures uart_figures;

/* After every reset. */
void uart_attach(void);

/* Before every instruction. Gives the time at which the next byte arrives. */
uint64_t uart_advance(void);

/* From now on, one byte in `one_in` is changed, lost or repeated, each way. 0 gives a clean line. */
void uart_set_noise(unsigned one_in, unsigned seed);

/* The host's end. */
size_t uart_room(void);
void uart_send(const uint8_t *bytes, size_t count);
size_t uart_take(uint8_t *bytes, size_t most);
