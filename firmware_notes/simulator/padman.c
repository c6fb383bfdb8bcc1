#include "padman.h"

#include <string.h>

enum { DIGITAL = 0x41, ANALOG = 0x73, PRESSURE = 0x79, CONFIG = 0xF3 };
enum { POLL = 0x42, SWITCH_CONFIG = 0x43 };

#define PROBE_EVERY 64
#define MOST_ERRORS 10
#define COMMAND_SIZE 7

/* Each is a list of commands with their parameters, and ends at a zero. */
typedef const uint8_t job[][COMMAND_SIZE];
static job query = {
    {POLL}, {SWITCH_CONFIG, 1}, {0x45}, {0x46, 0}, {0x46, 1}, {0x47}, {0x4C, 0}, {0x4C, 1},
    {0x4D, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF}, {0x41}, {SWITCH_CONFIG, 0}, {POLL}, {0},
};
static job to_digital = {{SWITCH_CONFIG, 1}, {0x44, 0, 3}, {SWITCH_CONFIG, 0}, {0}};
static job to_analog = {{SWITCH_CONFIG, 1}, {0x44, 1, 3}, {SWITCH_CONFIG, 0}, {0}};
static job to_pressure = {
    {SWITCH_CONFIG, 1}, {0x4F, 0xFF, 0xFF, 3},
    {0x40, 0, 2}, {0x40, 1, 2}, {0x40, 2, 2}, {0x40, 3, 2}, {0x40, 4, 2},  {0x40, 5, 2},
    {0x40, 6, 2}, {0x40, 7, 2}, {0x40, 8, 2}, {0x40, 9, 2}, {0x40, 10, 2}, {0x40, 11, 2},
    {SWITCH_CONFIG, 0}, {0},
};

static const uint8_t (*next)[COMMAND_SIZE];
static bool is_open, is_stable;
static uint8_t known_id, wanted_id;
static unsigned errors, fields;

void padman_open(bool open)
{
    is_open = open;
    next = query;
    is_stable = false;
}

void padman_set_mode(uint8_t id)
{
    wanted_id = id;
}

/* Tells whether the pad gave as many bytes as a reply with this id has. */
static bool transact(struct transaction *transaction, const uint8_t *command, uint8_t id)
{
    *transaction = (struct transaction){
        .khz = id == ANALOG || id == PRESSURE ? 500 : 250, .length = 3 + 2 * (id & 0x0F), .command = {1, command[0]}};
    memcpy(transaction->command + 3, command + 1, COMMAND_SIZE - 1);
    bus_transact(transaction);
    return transaction->exchanged == transaction->length;
}

static void work(struct transaction *transaction)
{
    const uint8_t *command = *next++;
    bool enters = command[0] == SWITCH_CONFIG && command[1];
    if (!transact(transaction, command, command[0] == POLL ? DIGITAL : enters ? known_id : CONFIG))
        next = query;
    else if (command[0] == POLL)
        known_id = transaction->reply[1];
    is_stable = false;
}

bool padman_play_field(struct transaction *transaction)
{
    static const uint8_t poll[COMMAND_SIZE] = {POLL};
    if (!is_open) {
        if (++fields % PROBE_EVERY == 0)
            transact(transaction, poll, DIGITAL);
        return false;
    }
    if (is_stable && wanted_id) {
        next = wanted_id == DIGITAL ? to_digital : wanted_id == ANALOG ? to_analog : to_pressure;
        wanted_id = 0;
    }
    if (**next) {
        work(transaction);
        return false;
    }
    bool whole = transact(transaction, poll, known_id);
    is_stable = whole && transaction->reply[1] == known_id;
    errors = whole ? 0 : errors + 1;
    if (!is_stable && (whole || errors >= MOST_ERRORS))
        next = query;
    return is_stable;
}
