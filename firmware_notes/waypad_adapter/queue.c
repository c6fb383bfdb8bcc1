#include "queue.h"

#include <string.h>
#include <util/atomic.h>

#define NEUTRAL {{0xFF, 0xFF}, {0x80, 0x80, 0x80, 0x80}}

struct state queue_shown = NEUTRAL;
struct queue_figures queue_figures;

static const struct state neutral = NEUTRAL;
static struct entry entries[QUEUE_CAPACITY];
static uint8_t first;
static bool carried; /* whether a poll has carried queue_shown */
static bool ending;
static struct state final_state;

/* Both of these tell whether the state has changed. */
static bool show(const struct state *state)
{
    if (memcmp(state, &queue_shown, sizeof *state) == 0)
        return false;
    queue_shown = *state;
    carried = false;
    return true;
}

static bool empty(enum phase phase, const struct state *state)
{
    queue_figures.phase = phase;
    queue_figures.count = 0;
    ending = false;
    return show(state);
}

void queue_polled(void)
{
    carried = true;
    if (queue_figures.phase != RUNNING)
        return;
    if (!queue_figures.count) {
        queue_figures.phase = UNDERRUN;
        return;
    }
    queue_figures.served++;
    if (--entries[first].polls)
        return;
    first = (uint8_t)(first + 1) % QUEUE_CAPACITY;
    if (--queue_figures.count)
        show(&entries[first].state);
    else if (ending)
        empty(DIRECT, &final_state);
    else
        show(&neutral);
}

void queue_greet(void)
{
    ATOMIC_BLOCK(ATOMIC_FORCEON) {
        empty(DIRECT, &neutral);
        queue_figures.served = queue_figures.unseen = 0;
        carried = true;
    }
}

void queue_abandon(void)
{
    ATOMIC_BLOCK(ATOMIC_FORCEON) {
        if (queue_figures.phase != FRESH)
            empty(ABANDONED, &neutral);
    }
}

bool queue_obeys(void)
{
    uint8_t phase = *(volatile uint8_t *)&queue_figures.phase;
    return phase == DIRECT || phase == RUNNING || phase == PAUSED;
}

bool queue_set(const struct state *state)
{
    ATOMIC_BLOCK(ATOMIC_FORCEON) {
        if (!queue_obeys())
            return false;
        bool missed = !carried;
        if (empty(DIRECT, state) && missed && queue_figures.unseen < UINT16_MAX)
            queue_figures.unseen++;
    }
    return true;
}

bool queue_add(const struct entry *added, uint8_t count)
{
    uint8_t slot;
    ATOMIC_BLOCK(ATOMIC_FORCEON) {
        if (ending || count > QUEUE_CAPACITY - queue_figures.count)
            return false;
        slot = first + queue_figures.count;
    }
    /* Polls go on meanwhile. They leave the free slots alone, but may end in an underrun. */
    for (uint8_t i = 0; i < count; i++) {
        if (!added[i].polls)
            return false;
        entries[slot++ % QUEUE_CAPACITY] = added[i];
    }
    ATOMIC_BLOCK(ATOMIC_FORCEON) {
        if (!queue_obeys())
            return false;
        queue_figures.count += count;
        if (queue_figures.phase == RUNNING)
            show(&entries[first].state);
    }
    return true;
}

bool queue_start(void)
{
    ATOMIC_BLOCK(ATOMIC_FORCEON) {
        if (!queue_figures.count)
            return false;
        queue_figures.phase = RUNNING;
        show(&entries[first].state);
    }
    return true;
}

bool queue_pause(void)
{
    ATOMIC_BLOCK(ATOMIC_FORCEON) {
        if (!queue_obeys())
            return false;
        if (queue_figures.phase == RUNNING) {
            queue_figures.phase = PAUSED;
            show(&neutral);
        }
    }
    return true;
}

bool queue_end(const struct state *state)
{
    ATOMIC_BLOCK(ATOMIC_FORCEON) {
        if (!queue_obeys())
            return false;
        final_state = *state;
        ending = true;
        if (!queue_figures.count)
            empty(DIRECT, state);
    }
    return true;
}
