#include "link.h"

#include <string.h>
#include <util/atomic.h>

#include "clock.h"
#include "frame.h"
#include "pad.h"
#include "polls.h"
#include "queue.h"
#include "uart.h"

#define VERSION 1
#define SILENCE_LIMIT (200 * TICKS_PER_MS)

enum type { HELLO = 1, STATUS, STATE, QUEUE, START, PAUSE, END, ANALOG, PRESSURE, FIGURES = 0x80, GREETING };

/* The AVR is little-endian and pads no struct, so this and struct entry are laid out as on the wire. */
struct figures {
    uint8_t refused, phase, free, mode;
    uint32_t polls, served;
    uint16_t since_poll_ms, usual_us, gaps, longest_gap_ms, doubles, unseen;
    uint32_t set_up_at;
};

static uint32_t heard_at;
static int16_t last_sequence = -1;
static bool last_done;

static bool carry_out(const struct frame *request)
{
    const void *body = request->body;
    uint8_t length = request->length;
    switch (request->type) {
    case STATUS:
        return length == 0;
    case STATE:
        return length == sizeof(struct state) && queue_set(body);
    case QUEUE:
        return length && length % sizeof(struct entry) == 0 && queue_add(body, length / sizeof(struct entry));
    case START:
        return length == 0 && queue_start();
    case PAUSE:
        return length == 0 && queue_pause();
    case END:
        return length == sizeof(struct state) && queue_end(body);
    case ANALOG:
        return length == 0 && queue_obeys() && pad_press_analog();
    case PRESSURE:
        if (length != sizeof pad_pressures || !queue_obeys())
            return false;
        memcpy(pad_pressures, body, length);
        return true;
    default:
        return false;
    }
}

static uint16_t milliseconds(uint32_t ticks)
{
    return ticks >= UINT16_MAX * TICKS_PER_MS ? UINT16_MAX : ticks / TICKS_PER_MS;
}

static void send(enum type type, const void *body, uint8_t length)
{
    struct frame answer;
    answer.type = type;
    answer.sequence = last_sequence;
    answer.length = length;
    memcpy(answer.body, body, length);
    frame_send(&answer);
}

static void send_figures(void)
{
    struct queue_figures queue;
    struct polls_figures polls;
    ATOMIC_BLOCK(ATOMIC_FORCEON) {
        queue = queue_figures;
        polls = polls_figures;
    }
    struct figures figures = {
        .refused = !last_done,
        .phase = queue.phase,
        .free = QUEUE_CAPACITY - queue.count,
        .mode = pad_mode(),
        .polls = polls.count,
        .served = queue.served,
        .since_poll_ms = milliseconds(clock_now() - polls.last_at),
        .usual_us = polls.usual_x16 * (1000 / TICKS_PER_MS) / 16,
        .gaps = polls.gaps,
        .longest_gap_ms = milliseconds(polls.longest_gap),
        .doubles = polls.doubles,
        .unseen = queue.unseen,
        .set_up_at = polls.set_up_at,
    };
    send(FIGURES, &figures, sizeof figures);
}

static void answer(const struct frame *request)
{
    bool repeated = request->sequence == last_sequence;
    last_sequence = request->sequence;
    if (request->type == HELLO && request->length == 0) {
        static const uint8_t greeting[] = {'W', 'P', 'A', 'D', VERSION, QUEUE_CAPACITY};
        queue_greet();
        memset(pad_pressures, 0xFF, sizeof pad_pressures);
        polls_clear();
        last_done = true;
        send(GREETING, greeting, sizeof greeting);
        return;
    }
    if (!repeated)
        last_done = carry_out(request);
    send_figures();
}

void link_serve(void)
{
    uint32_t now = clock_now();
    if (now - heard_at > SILENCE_LIMIT)
        queue_abandon();
    /* Bounded, so that endless noise can starve neither the check above nor the watchdog. */
    for (uint8_t i = 0; i < UART_INBOX_SIZE && uart_readable(); i++) {
        const struct frame *request = frame_receive(uart_read());
        if (request) {
            heard_at = now;
            answer(request);
            return;
        }
    }
}
