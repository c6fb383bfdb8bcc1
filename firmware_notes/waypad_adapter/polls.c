#include "polls.h"

#include <util/atomic.h>

#include "clock.h"

#define DOUBLE_UNDER (8 * TICKS_PER_MS)
#define GAP_OVER (30 * TICKS_PER_MS)
#define LONGEST_TOLD (UINT16_MAX * TICKS_PER_MS)

struct polls_figures polls_figures;

static void count_up(uint16_t *counter)
{
    if (*counter < UINT16_MAX)
        ++*counter;
}

void polls_note(uint32_t now)
{
    struct polls_figures *figures = &polls_figures;
    uint32_t interval = now - figures->last_at;
    figures->last_at = now;
    if (!figures->count++)
        return;
    if (interval < DOUBLE_UNDER) {
        count_up(&figures->doubles);
    } else if (interval > GAP_OVER) {
        count_up(&figures->gaps);
        if (interval > figures->longest_gap)
            figures->longest_gap = interval;
    } else if (figures->usual_x16) {
        figures->usual_x16 += interval - figures->usual_x16 / 16;
    } else {
        figures->usual_x16 = interval * 16;
    }
}

void polls_note_set_up(void)
{
    polls_figures.set_up_at = polls_figures.count;
}

void polls_clear(void)
{
    ATOMIC_BLOCK(ATOMIC_FORCEON) {
        polls_figures = (struct polls_figures){.last_at = clock_now()};
    }
}

void polls_age(void)
{
    ATOMIC_BLOCK(ATOMIC_FORCEON) {
        uint32_t now = clock_now();
        if (now - polls_figures.last_at > LONGEST_TOLD)
            polls_figures.last_at = now - LONGEST_TOLD;
    }
}
