#include "console.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "bus.h"
#include "chip.h"
#include "padman.h"

enum { DIGITAL = 0x41, PRESSURE = 0x79, CONFIG = 0xF3 };
enum { POLL = 0x42, SWITCH_CONFIG = 0x43 };

/* Each is a command and its parameters. */
static const uint8_t set_up[][7] = {
    {POLL},
    {SWITCH_CONFIG, 1},
    {0x45}, {0x46, 0}, {0x46, 1}, {0x47}, {0x4C, 0}, {0x4C, 1}, /* what kind of pad is it? */
    {0x44, 1, 3},                                               /* analog, and locked */
    {0x4D, 0, 1, 0xFF, 0xFF, 0xFF, 0xFF},                       /* both motors */
    {0x41}, {0x4F, 0xFF, 0xFF, 3},                              /* pressures too */
    {0x40, 0, 2}, {0x40, 1, 2}, {0x40, 2, 2}, {0x40, 3, 2}, {0x40, 4, 2},  {0x40, 5, 2},
    {0x40, 6, 2}, {0x40, 7, 2}, {0x40, 8, 2}, {0x40, 9, 2}, {0x40, 10, 2}, {0x40, 11, 2},
    {SWITCH_CONFIG, 0},
};
#define SET_UP_STEPS (sizeof set_up / sizeof *set_up)

/* In the order of their names. */
static const struct {
    const char *name;
    unsigned bit;
} buttons[] = {
    {"circle", 13}, {"cross", 14}, {"down", 6},  {"l1", 10},     {"l2", 8},    {"l3", 1},
    {"left", 7},    {"r1", 11},    {"r2", 9},    {"r3", 2},      {"right", 5}, {"select", 0},
    {"square", 15}, {"start", 3},  {"triangle", 12}, {"up", 4},
};

uint64_t console_polls_since_press;

static bool on, is_pal;
static enum driver driver;
static uint64_t origin, field, polls;
static size_t step;
static FILE *log_file;

void console_switch_on(bool pal, enum driver kind)
{
    bus_set_att(true);
    on = true;
    is_pal = pal;
    driver = kind;
    padman_open(true);
    origin = chip_now();
    field = 1;
    step = 0;
}

void console_switch_off(void)
{
    on = false;
    bus_set_att(false); /* nothing holds it up */
}

void console_set_up_again(void)
{
    step = 0;
}

void console_load(uint64_t cycles)
{
    while (console_next_field() < chip_now() + cycles)
        field++;
}

void console_log_to(const char *path)
{
    if (!(log_file = fopen(path, "a")))
        fail("cannot write to %s: %s", path, strerror(errno));
    polls = 0;
}

uint64_t console_next_field(void)
{
    if (!on)
        return NEVER;
    return origin + (is_pal ? field * HZ / 50 : field * HZ * 1001 / 60000);
}

/* From -1 to 1. */
static double tilt(uint8_t value, int sign)
{
    return sign * (value - 128) / (value < 128 ? 128.0 : 127.0);
}

static void write_line(uint8_t id, unsigned pressed, const uint8_t *sticks)
{
    fprintf(log_file, "{\"poll\": %" PRIu64 ", \"buttons\": [", polls);
    const char *comma = "";
    for (size_t i = 0; i < sizeof buttons / sizeof *buttons; i++) {
        if (pressed >> buttons[i].bit & 1) {
            fprintf(log_file, "%s\"%s\"", comma, buttons[i].name);
            comma = ", ";
        }
    }
    fprintf(log_file, "], \"sticks\": {\"left\": [%.3g, %.3g], \"right\": [%.3g, %.3g]}, ", tilt(sticks[2], 1),
            tilt(sticks[3], -1), tilt(sticks[0], 1), tilt(sticks[1], -1));
    fprintf(log_file, "\"mode\": \"%s\", \"ms\": %.3f}\n",
            id == DIGITAL ? "digital" : id == PRESSURE ? "pressure" : "analog", chip_now() * 1000.0 / HZ);
    if (fflush(log_file))
        fail("cannot write to the log: %s", strerror(errno));
}

static void note_poll(const uint8_t *reply)
{
    static const uint8_t centred[] = {0x80, 0x80, 0x80, 0x80};
    unsigned pressed = (reply[3] | reply[4] << 8) ^ 0xFFFF;
    const uint8_t *sticks = reply[1] == DIGITAL ? centred : reply + 5;
    if (console_polls_since_press || pressed || memcmp(sticks, centred, sizeof centred))
        console_polls_since_press++;
    if (log_file)
        write_line(reply[1], pressed, sticks);
    polls++;
}

static void play_own_field(void)
{
    bool wants_pressure = driver == SETS_UP;
    bool setting_up = wants_pressure && step < SET_UP_STEPS;
    struct transaction transaction = {
        .khz = wants_pressure && !setting_up ? 500 : 250, .length = 3, .follow_id = true, .command = {0x01, POLL}};
    if (setting_up) {
        transaction.command[1] = set_up[step][0];
        memcpy(transaction.command + 3, set_up[step] + 1, sizeof *set_up - 1);
    }
    bus_transact(&transaction);

    uint8_t command = transaction.command[1], id = transaction.reply[1];
    bool answered = transaction.exchanged == 3 + 2 * (id & 0x0Fu) && transaction.reply[2] == 0x5A;
    if (answered && command == POLL)
        note_poll(transaction.reply);
    bool as_expected = setting_up ? step < 2 || id == CONFIG : id == PRESSURE;
    step = answered && as_expected ? step + setting_up : 0;
}

void console_play_field(void)
{
    struct transaction transaction;
    field++;
    if (driver != PADMAN)
        play_own_field();
    else if (padman_play_field(&transaction))
        note_poll(transaction.reply);
}
