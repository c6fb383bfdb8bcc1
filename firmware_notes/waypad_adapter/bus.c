#include "bus.h"

#include <avr/interrupt.h>
#include <stdbool.h>
#include <util/delay.h>

#include "clock.h"
#include "pad.h"
#include "polls.h"
#include "queue.h"
#include "uart.h"

#define ACK _BV(PB1)
#define ATT _BV(PB2)
#define DAT _BV(PB4)

/* With the time that it takes to work out the next byte, ACK comes 7 to 13 us after a byte, where a real pad takes
 * 8 or 9. A console that cuts a reply short has raised ATT by then, and gets no ACK. */
#define ACK_DELAY_US 5
#define ACK_WIDTH_US 3

/* About 2 ms. A console that is switched off holds ATT low for ever. */
#define PATIENCE 2000

void bus_start(void)
{
    PORTB = 0;
    DDRB = ACK;
    SPCR = _BV(SPE) | _BV(DORD) | _BV(CPOL) | _BV(CPHA);
    PCMSK0 = ATT;
    PCICR = _BV(PCIE0);
}

/* The flag latches, so this also notices an ATT that has risen and fallen again. */
static inline __attribute__((always_inline)) bool att_has_changed(void)
{
    return PCIFR & _BV(PCIF0);
}

static inline __attribute__((always_inline)) bool await_byte(void)
{
    for (uint16_t turns = PATIENCE; turns; turns--) {
        bool ended = att_has_changed(); /* read first: ATT rises only 4 us after the last byte */
        if (SPSR & _BV(SPIF))
            return true;
        if (ended)
            break;
        uart_collect();
    }
    return false;
}

static void acknowledge(void)
{
    _delay_us(ACK_DELAY_US);
    if (att_has_changed())
        return;
    PORTB |= ACK;
    _delay_us(ACK_WIDTH_US);
    PORTB &= ~ACK;
}

/* Gives the number of bytes that were exchanged, or 0 if they were meant for another device. */
static uint8_t exchange(uint8_t *heard)
{
    uint8_t length = pad_reply_length();
    uint8_t count = 0;
    while (await_byte()) {
        heard[count++] = SPDR;
        if (heard[0] != PAD_ADDRESS)
            return 0;
        if (count == length)
            break;
        SPDR = ~pad_reply(heard, count);
        DDRB |= DAT;
        acknowledge();
    }
    DDRB &= ~DAT;
    return count;
}

/* Interrupts stay masked for the whole transaction, so the host cannot change the state in the middle of one. */
ISR(PCINT0_vect)
{
    static uint8_t heard[PAD_TRANSACTION_MAX];

    if (PINB & ATT || att_has_changed())
        return; /* after a change, the interrupt comes again at once */
    (void)SPSR; /* these two reads forget any byte that went to another device */
    (void)SPDR;
    uint8_t count = exchange(heard);
    uart_collect();
    if (pad_finish(heard, count)) {
        queue_polled();
        uart_collect();
        polls_note(clock_now());
    }
}
