/* A console's pad driver: one transaction in each video field, and a log of what the game would see. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Polls since the first that showed anything pressed or tilted, that one included. */
extern uint64_t console_polls_since_press;

enum driver {
    PLAIN,   /* only polls */
    SETS_UP, /* puts the pad into pressure mode in one pass, and does so again if the pad leaves it */
    PADMAN,  /* see padman.h */
};

void console_switch_on(bool pal, enum driver driver);
void console_switch_off(void);

/* The game goes through its set-up again, as some do in mid-play. */
void console_set_up_again(void);

/* No polls for this long. */
void console_load(uint64_t cycles);

void console_log_to(const char *path);

uint64_t console_next_field(void);
void console_play_field(void);
