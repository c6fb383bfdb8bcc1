/* The simulated ATmega328P, and its time, which is counted in cycles from power-on. */
#pragma once

#include <sim_avr.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HZ 16000000
#define US(count) ((uint64_t)((count) * (HZ / 1000000)))
#define MS(count) US((count) * 1000)
#define NEVER UINT64_MAX

/* Addresses in data memory. */
enum {
    PINB = 0x23, DDRB = 0x24, PORTB = 0x25, SPCR = 0x4C, SPSR = 0x4D, SPDR = 0x4E, WDTCSR = 0x60,
    UCSR0A = 0xC0, UCSR0B = 0xC1, UCSR0C = 0xC2, UBRR0L = 0xC4, UBRR0H = 0xC5, UDR0 = 0xC6,
};

extern avr_t *chip;
extern unsigned chip_resets;
extern bool chip_hung; /* from chip_hang until the firmware is up again */

/* The image is raw flash, as `avr-objcopy -O binary` writes it. */
void chip_start(const char *image);
uint64_t chip_now(void);

/* Runs to that time, or until *stop is true. `stop` may be NULL. */
void chip_run(uint64_t until, const bool *stop);

/* Sends the firmware into an endless loop. */
void chip_hang(bool masked);

/* The longest stretch of RAM that has never been written. */
unsigned chip_spare_ram(void);

/* Says what went wrong, and exits with status 1. */
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
