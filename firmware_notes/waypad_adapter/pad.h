/* A DualShock 2, byte by byte: what it replies, and how commands change its mode. ../bus.md has the tables. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define PAD_ADDRESS 0x01
#define PAD_TRANSACTION_MAX 21

/* These three are for the bus interrupt. `heard` holds the console's bytes so far, from the address on. */

/* How many bytes the transaction that has just begun can have. */
uint8_t pad_reply_length(void);

/* The reply's byte number `index`, from 1 up. The bytes before that number have been heard. */
uint8_t pad_reply(const uint8_t *heard, uint8_t index);

/* Obeys a transaction that has ended after `count` bytes, and tells whether it was a poll that the game gets. */
bool pad_finish(const uint8_t *heard, uint8_t count);

/* How hard each button is pressed while it is down, in the order of the bus. HELLO makes them all FF. */
extern uint8_t pad_pressures[12];

/* The id outside config mode. */
uint8_t pad_mode(void);

/* False if the game has locked the button. */
bool pad_press_analog(void);
