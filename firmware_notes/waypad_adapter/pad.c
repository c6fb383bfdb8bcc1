#include "pad.h"

#include <string.h>
#include <util/atomic.h>

#include "polls.h"
#include "queue.h"

#define HEADER_SIZE 3
#define CONFIG_SIZE 6
#define SHORTEST_POLL 5

/* The usual driver reads a reply that has become shorter ten times in vain, and then once more to learn its id. */
#define READS_IN_VAIN 11
/* No change of mode takes this many doubtful reads in a row. After them, that is just how this game polls. */
#define MOST_DOUBTED 16

enum id { DIGITAL = 0x41, ANALOG = 0x73, PRESSURE = 0x79, CONFIG = 0xF3 };

enum command {
    SET_UP_PRESSURE = 0x40,
    ASK_MASK = 0x41,
    POLL = 0x42,
    SWITCH_CONFIG = 0x43,
    SET_MODE = 0x44,
    ASK_MODEL = 0x45,
    ASK_MOTOR = 0x46,
    ASK_COMBINATION = 0x47,
    ASK_UNKNOWN = 0x48,
    ASK_MODE = 0x4C,
    MAP_MOTORS = 0x4D,
    SET_MASK = 0x4F,
};

uint8_t pad_pressures[12];

static uint8_t mode = DIGITAL;
static uint8_t mode_before; /* config mode was entered */
static bool configuring, locked, queried;
static uint8_t suspect; /* so many of the next polls will be thrown away, though they look like any other */
static uint8_t doubted; /* in a row */
static uint8_t motor_map[CONFIG_SIZE] = {0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF};

static uint8_t id(void)
{
    return configuring ? CONFIG : mode;
}

uint8_t pad_reply_length(void)
{
    return HEADER_SIZE + 2 * (id() & 0x0F);
}

static uint8_t input_byte(uint8_t at)
{
    /* Right, left, up and down are bits of the first button byte. The rest are of the second. */
    static const uint8_t pressure_bits[] = {0x20, 0x80, 0x10, 0x40, 0x10, 0x20, 0x40, 0x80, 0x04, 0x08, 0x01, 0x02};
    static const uint8_t l3_and_r3 = 0x06;

    if (at == 0 && id() == DIGITAL)
        return queue_shown.buttons[0] | l3_and_r3;
    if (at < sizeof queue_shown)
        return ((const uint8_t *)&queue_shown)[at];
    at -= sizeof queue_shown;
    uint8_t buttons = at < 4 ? queue_shown.buttons[0] : queue_shown.buttons[1];
    return buttons & pressure_bits[at] ? 0x00 : pad_pressures[at];
}

/* The first byte goes out while `parameter` is still coming in, so it is 0 wherever the rest depends on that. */
static uint8_t config_byte(uint8_t command, uint8_t parameter, uint8_t at)
{
    static const uint8_t pressure_set_up[] = {0x00, 0x00, 0x02, 0x00, 0x00, 0x5A};
    static const uint8_t mask[] = {0xFF, 0xFF, 0x03, 0x00, 0x00, 0x5A};
    static const uint8_t model[] = {0x03, 0x02, 0x00, 0x02, 0x01, 0x00};
    static const uint8_t small_motor[] = {0x00, 0x00, 0x01, 0x02, 0x00, 0x0A};
    static const uint8_t large_motor[] = {0x00, 0x00, 0x01, 0x01, 0x01, 0x14};
    static const uint8_t combination[] = {0x00, 0x00, 0x02, 0x00, 0x01, 0x00};

    switch (command) {
    case SET_UP_PRESSURE:
        return pressure_set_up[at];
    case ASK_MASK:
        return mode == DIGITAL ? 0 : mask[at];
    case ASK_MODEL:
        return at == 2 ? mode != DIGITAL : model[at];
    case ASK_MOTOR:
        return parameter == 0 ? small_motor[at] : parameter == 1 ? large_motor[at] : 0;
    case ASK_COMBINATION:
        return parameter == 0 ? combination[at] : 0;
    case ASK_UNKNOWN:
        return at == 4 && parameter <= 1;
    case ASK_MODE:
        return at != 3 ? 0 : parameter == 0 ? DIGITAL >> 4 : parameter == 1 ? ANALOG >> 4 : 0;
    case MAP_MOTORS:
        return motor_map[at];
    case SET_MASK:
        return at == 5 ? 0x5A : 0;
    default:
        return 0;
    }
}

uint8_t pad_reply(const uint8_t *heard, uint8_t index)
{
    if (index < HEADER_SIZE)
        return index == 1 ? id() : 0x5A;
    uint8_t at = index - HEADER_SIZE;
    if (configuring && heard[1] != POLL)
        return config_byte(heard[1], heard[HEADER_SIZE], at);
    return input_byte(at);
}

static void configure(uint8_t command, const uint8_t *parameters, uint8_t count)
{
    if (command == SET_MODE && count >= 2) {
        if (parameters[0] <= 1)
            mode = parameters[0] ? ANALOG : DIGITAL;
        locked = (parameters[1] & 3) == 3;
    } else if (command == ASK_MODEL) {
        queried = true;
    } else if (command == MAP_MOTORS) {
        memcpy(motor_map, parameters, count);
    } else if (command == SET_MASK && count >= 3) {
        /* One bit for each byte of the reply. Take the shortest usual reply that has them all. */
        if (parameters[0] & 0xC0 || parameters[1] || parameters[2] & 0x03)
            mode = PRESSURE;
        else
            mode = parameters[0] & 0x3C ? ANALOG : DIGITAL;
    }
}

static void switch_config(bool on)
{
    if (on && !configuring) {
        mode_before = mode;
        queried = false;
        polls_note_set_up();
    } else if (configuring && !on) {
        /* A query ends with a read of five bytes, which only in digital mode looks like a whole poll. */
        suspect = mode < mode_before ? READS_IN_VAIN : queried && mode == DIGITAL;
    }
    configuring = on;
}

/* Tells whether the game gets the buttons that a transaction carried. ../bus.md says which ones it does not. */
static bool reaches_game(uint8_t command, uint8_t count)
{
    if (command == POLL && !configuring && !suspect && count == pad_reply_length()) {
        doubted = 0;
        return true;
    }
    if (suspect)
        suspect--;
    if (doubted == MOST_DOUBTED)
        return true;
    doubted++;
    return false;
}

bool pad_finish(const uint8_t *heard, uint8_t count)
{
    if (count <= HEADER_SIZE)
        return false;
    uint8_t command = heard[1];
    bool is_read = command == POLL || (command == SWITCH_CONFIG && !configuring && heard[HEADER_SIZE] != 1);
    if (is_read)
        return count >= SHORTEST_POLL && reaches_game(command, count);
    if (command == SWITCH_CONFIG)
        switch_config(heard[HEADER_SIZE] == 1);
    else if (configuring)
        configure(command, heard + HEADER_SIZE, count - HEADER_SIZE);
    return false;
}

uint8_t pad_mode(void)
{
    return *(volatile uint8_t *)&mode;
}

bool pad_press_analog(void)
{
    ATOMIC_BLOCK(ATOMIC_FORCEON) {
        if (locked)
            return false;
        mode = mode == DIGITAL ? ANALOG : DIGITAL;
        suspect = mode == DIGITAL ? READS_IN_VAIN : 0;
    }
    return true;
}
