/* The console's wires, the adapter's two transistors, and the chip's SPI block.
 *
 * simavr's own SPI swaps whole bytes whatever the mode, the pins or the timing, so this replaces it, and fails on
 * anything that would not work on a real chip or would disturb a real bus.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define TRANSACTION_MAX 160

struct transaction {
    unsigned khz, length;
    bool follow_id; /* take the length from the pad's id */
    uint8_t command[TRANSACTION_MAX];

    unsigned exchanged, acks;
    uint8_t reply[TRANSACTION_MAX];
};

/* The shortest and longest seen, in cycles. */
struct range {
    uint64_t least, most;
};
extern struct range bus_ack_delay, bus_ack_width;

/* After every reset. */
void bus_attach(void);

/* After every instruction. */
void bus_watch_pins(void);

void bus_set_att(bool high);

/* With the tightest timing that a console has been seen to use. */
void bus_transact(struct transaction *transaction);
