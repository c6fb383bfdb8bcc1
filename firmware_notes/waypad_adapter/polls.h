/* How regularly the console polls. */
#pragma once

#include <stdint.h>

/* Times are in clock ticks. */
struct polls_figures {
    uint32_t count;
    uint32_t set_up_at; /* the count when config mode was last entered */
    uint32_t last_at;
    uint32_t usual_x16;
    uint32_t longest_gap;
    uint16_t gaps, doubles;
};

/* Changes only while interrupts are masked. */
extern struct polls_figures polls_figures;

/* These two are for the bus interrupt. */
void polls_note(uint32_t now);
void polls_note_set_up(void);

void polls_clear(void);

/* Keeps a long silence from wrapping round the clock, and looking short. */
void polls_age(void);
