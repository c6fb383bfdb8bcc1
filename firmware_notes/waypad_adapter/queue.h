/* What the console sees: one state, or a queue of them that advances on its polls. ../link-protocol.md has the rules.
 *
 * The bus interrupt calls queue_polled. The rest is for the main loop, and masks interrupts where it has to.
 * A function that gives false has refused, and changed nothing.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define QUEUE_CAPACITY 128

/* As the console reads it: a pressed button is a 0 bit. */
struct state {
    uint8_t buttons[2], sticks[4];
};

struct entry {
    struct state state;
    uint16_t polls;
};

enum phase { FRESH, DIRECT, RUNNING, PAUSED, UNDERRUN, ABANDONED };

struct queue_figures {
    uint8_t phase, count;
    uint32_t served;
    uint16_t unseen;
};

/* For the next poll. Both change only while interrupts are masked. */
extern struct state queue_shown;
extern struct queue_figures queue_figures;

void queue_polled(void);

void queue_greet(void);
void queue_abandon(void);
bool queue_obeys(void);
bool queue_set(const struct state *state);
bool queue_add(const struct entry *added, uint8_t count);
bool queue_start(void);
bool queue_pause(void);
bool queue_end(const struct state *state);
