/* The serial port: 500000 baud, 8N1, buffered both ways. */
#pragma once

#include <avr/io.h>
#include <stdbool.h>
#include <stdint.h>

#define UART_INBOX_SIZE 128

struct uart_inbox {
    uint8_t bytes[UART_INBOX_SIZE];
    uint8_t written, read;
};
extern volatile struct uart_inbox uart_inbox;

void uart_start(void);
uint8_t uart_read(void);
void uart_write(uint8_t byte);

static inline bool uart_readable(void)
{
    return uart_inbox.written != uart_inbox.read;
}

/* The chip holds two bytes, so code that masks interrupts must call this at least every 40 us.
 * A full inbox drops the byte, and the frame's CRC then fails. */
static inline __attribute__((always_inline)) void uart_collect(void)
{
    if (UCSR0A & _BV(RXC0)) {
        uint8_t at = uart_inbox.written;
        uart_inbox.bytes[at] = UDR0;
        at = (uint8_t)(at + 1) % UART_INBOX_SIZE;
        if (at != uart_inbox.read)
            uart_inbox.written = at;
    }
}
