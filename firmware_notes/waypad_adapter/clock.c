#include "clock.h"

#include <avr/interrupt.h>
#include <util/atomic.h>

static uint32_t ticks;

void clock_start(void)
{
    TCCR1A = 0;
    TCCR1B = _BV(CS11) | _BV(CS10);
    TCCR2A = 0;
    TCCR2B = _BV(CS22) | _BV(CS21) | _BV(CS20);
    TIMSK2 = _BV(TOIE2);
}

EMPTY_INTERRUPT(TIMER2_OVF_vect)

uint32_t clock_now(void)
{
    uint32_t now;
    ATOMIC_BLOCK(ATOMIC_RESTORESTATE) {
        now = ticks += (uint16_t)(TCNT1 - (uint16_t)ticks);
    }
    return now;
}
