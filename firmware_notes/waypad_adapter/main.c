/* A DualShock 2 on an ATmega328P at 16 MHz.
 *
 * An interrupt serves the console (bus.c), and this loop serves the host (link.c). The loop may mask interrupts for
 * about 20 us at most: the bus has to be listening before the console's first byte ends.
 */
#include <avr/interrupt.h>
#include <avr/sleep.h>
#include <avr/wdt.h>

#include "bus.h"
#include "clock.h"
#include "link.h"
#include "polls.h"
#include "uart.h"

#if !defined(__AVR_ATmega328P__) || F_CPU != 16000000UL
#error "This firmware needs an ATmega328P at 16 MHz: choose Arduino Uno, or Arduino Nano with the ATmega328P."
#endif

/* The first timeout interrupts, and only a second one resets the chip. The old Nano bootloader leaves the watchdog
 * running after such a reset, and so resets again and again until the power is cut. Restarting from the interrupt
 * keeps clear of it, unless the program hung with interrupts masked. */
static void watchdog_start(void)
{
    MCUSR = 0; /* while WDRF is set, the watchdog would also outlive the reset that precedes flashing */
    wdt_reset();
    WDTCSR = _BV(WDCE) | _BV(WDE);
    WDTCSR = _BV(WDIE) | _BV(WDE) | WDTO_60MS;
}

ISR(WDT_vect, ISR_NAKED)
{
    __asm__ volatile("jmp 0");
}

static void sleep_until_needed(void)
{
    cli();
    if (!uart_readable()) {
        sei(); /* takes effect after the next instruction, so no byte can slip in before the sleep */
        sleep_cpu();
    }
    sei();
}

/* A restart from the watchdog's interrupt clears memory but no hardware, so nothing may count on a reset value. */
int main(void)
{
    watchdog_start();
    bus_start();
    clock_start();
    uart_start();
    set_sleep_mode(SLEEP_MODE_IDLE);
    sleep_enable();
    sei();
    for (;;) {
        wdt_reset();
        polls_age();
        link_serve();
        sleep_until_needed();
    }
}
