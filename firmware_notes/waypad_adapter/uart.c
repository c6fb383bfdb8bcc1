#include "uart.h"

#include <avr/interrupt.h>

#define BAUD 500000
#define OUTBOX_SIZE 64
#define RECEIVING (_BV(RXEN0) | _BV(TXEN0) | _BV(RXCIE0))

volatile struct uart_inbox uart_inbox;

static volatile struct {
    uint8_t bytes[OUTBOX_SIZE];
    uint8_t written, read;
} outbox;

void uart_start(void)
{
    UCSR0A = _BV(U2X0);
    UBRR0 = F_CPU / 8 / BAUD - 1;
    UCSR0C = _BV(UCSZ01) | _BV(UCSZ00);
    UCSR0B = RECEIVING;
}

ISR(USART_RX_vect)
{
    uart_collect();
}

ISR(USART_UDRE_vect)
{
    uint8_t at = outbox.read;
    if (at == outbox.written) {
        UCSR0B = RECEIVING;
        return;
    }
    UDR0 = outbox.bytes[at];
    outbox.read = (uint8_t)(at + 1) % OUTBOX_SIZE;
}

uint8_t uart_read(void)
{
    uint8_t at = uart_inbox.read;
    uint8_t byte = uart_inbox.bytes[at];
    uart_inbox.read = (uint8_t)(at + 1) % UART_INBOX_SIZE;
    return byte;
}

void uart_write(uint8_t byte)
{
    uint8_t at = outbox.written;
    uint8_t next = (uint8_t)(at + 1) % OUTBOX_SIZE;
    while (next == outbox.read) {
    }
    outbox.bytes[at] = byte;
    outbox.written = next;
    UCSR0B = RECEIVING | _BV(UDRIE0);
}
