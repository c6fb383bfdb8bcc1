/* Runs the adapter's firmware between a simulated console and a host.
 *
 *     simulator IMAGE [COMMAND]... [-]
 *
 * With `-`, more commands are read from standard input, one to a line, until it ends. Each is answered with a line.
 *
 *     run US                 let this much simulated time pass
 *     go, halt               let time pass between commands too, or not
 *     after POLLS COMMAND    obey this later: that many polls after the first press began
 *     figures                what has been measured, as JSON
 *
 *     console ntsc|pal|off [plain|padman]    the game's driver, as in console.h
 *     mode ID                under padman, the game asks for the mode with this id, in hex
 *     open, close            under padman, the game opens or closes this port
 *     log PATH               append a line of JSON at each poll
 *     config                 the game sets the pad up again
 *     load MS                no polls for this long
 *     transact KHZ HEX       one transaction now; gives the reply and the number of ACKs
 *
 *     send HEX, take         bytes from and for a scripted host
 *     port                   open a port for a live host, in real time; gives its path
 *     patience MS, hurry, unplug    see port.h
 *     noise ONE_IN SEED      damage bytes on the serial line
 *     hang [masked]          send the firmware into an endless loop
 */
#define _GNU_SOURCE
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bus.h"
#include "chip.h"
#include "console.h"
#include "padman.h"
#include "port.h"
#include "uart.h"

#define MOST_BYTES 4096
#define MOST_PLANS 8

static volatile sig_atomic_t stopping;
static bool going;
static struct {
    unsigned long polls;
    char *command;
} plans[MOST_PLANS];

static bool obey(const char *command);

static void stop(int number)
{
    (void)number;
    stopping = true;
}

static void plan(unsigned long polls, const char *command)
{
    for (size_t i = 0; i < MOST_PLANS; i++) {
        if (!plans[i].command) {
            plans[i].polls = polls;
            plans[i].command = strdup(command);
            return;
        }
    }
    fail("too many commands are waiting for a poll");
}

static void obey_plans(void)
{
    for (size_t i = 0; i < MOST_PLANS; i++) {
        char *command = plans[i].command;
        if (command && console_polls_since_press >= plans[i].polls) {
            plans[i].command = NULL;
            obey(command);
            free(command);
        }
    }
}

/* For a millisecond at most, so that the port is served often. */
static void advance(uint64_t until)
{
    if (!port_serve())
        return;
    uint64_t field = console_next_field();
    if (until > chip_now() + MS(1))
        until = chip_now() + MS(1);
    chip_run(field < until ? field : until, NULL);
    if (chip_now() >= field) {
        console_play_field();
        obey_plans();
    }
}

static size_t read_hex(const char *text, uint8_t *bytes, size_t most)
{
    size_t count = 0;
    for (; *text; text += 2)
        if (count == most || !text[1] || sscanf(text, "%2hhx", &bytes[count++]) != 1)
            fail("this is not hex, or is too long: %s", text);
    return count;
}

static void print_hex(const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        printf("%02X", bytes[i]);
}

static void transact(unsigned khz, const char *hex)
{
    struct transaction transaction = {.khz = khz};
    transaction.length = read_hex(hex, transaction.command, TRANSACTION_MAX);
    if (!khz || !transaction.length)
        fail("a transaction needs a clock rate and a byte");
    bus_transact(&transaction);
    print_hex(transaction.reply, transaction.exchanged);
    printf(" %u", transaction.acks);
}

static void print_range(const char *name, struct range range)
{
    printf("\"%s\": [%.2f, %.2f], ", name, range.most ? range.least * 1e6 / HZ : 0, range.most * 1e6 / HZ);
}

static void print_figures(void)
{
    printf("{\"ms\": %.4f, \"going\": %d, ", chip_now() * 1000.0 / HZ, going);
    print_range("ack_delay_us", bus_ack_delay);
    print_range("ack_width_us", bus_ack_width);
    printf("\"most_waiting\": %u, \"damaged_in\": %u, \"damaged_out\": %u, ", uart_figures.most_waiting,
           uart_figures.damaged_in, uart_figures.damaged_out);
    printf("\"resets\": %u, \"asleep\": %d, \"spare_ram\": %u}", chip_resets, chip->state == cpu_Sleeping,
           chip_spare_ram());
}

/* What follows the word, or NULL if the command starts otherwise. */
static const char *after(const char *word, const char *command)
{
    size_t length = strlen(word);
    if (strncmp(command, word, length) || (command[length] && command[length] != ' '))
        return NULL;
    return command + length + (command[length] == ' ');
}

/* The number at the start of *text, which moves on to the next word. */
static unsigned long number(const char **text)
{
    char *end;
    unsigned long value = strtoul(*text, &end, 10);
    if (end == *text)
        fail("a number is missing");
    *text = end + (*end == ' ');
    return value;
}

static bool answer(const char *command)
{
    uint8_t bytes[MOST_BYTES];
    const char *rest;
    if ((rest = after("transact", command))) {
        unsigned khz = number(&rest);
        transact(khz, rest);
    } else if (after("take", command)) {
        print_hex(bytes, uart_take(bytes, sizeof bytes));
    } else if (after("figures", command)) {
        print_figures();
    } else if (after("port", command)) {
        fputs(port_open(), stdout);
    } else {
        return false;
    }
    return true;
}

/* Tells whether it printed an answer. */
static bool obey(const char *command)
{
    uint8_t bytes[MOST_BYTES];
    const char *rest;
    if (answer(command))
        return true;
    if ((rest = after("run", command))) {
        for (uint64_t until = chip_now() + US(number(&rest)); chip_now() < until && !stopping;)
            advance(until);
    } else if (after("go", command) || after("halt", command)) {
        going = after("go", command);
    } else if ((rest = after("after", command))) {
        unsigned long polls = number(&rest);
        plan(polls, rest);
    } else if (after("console off", command)) {
        console_switch_off();
    } else if ((rest = after("console ntsc", command)) || (rest = after("console pal", command))) {
        enum driver driver = after("plain", rest) ? PLAIN : after("padman", rest) ? PADMAN : SETS_UP;
        console_switch_on(after("console pal", command), driver);
    } else if ((rest = after("mode", command))) {
        padman_set_mode(strtoul(rest, NULL, 16));
    } else if (after("open", command) || after("close", command)) {
        padman_open(after("open", command));
    } else if ((rest = after("log", command))) {
        console_log_to(rest);
    } else if (after("config", command)) {
        console_set_up_again();
    } else if ((rest = after("load", command))) {
        console_load(MS(number(&rest)));
    } else if ((rest = after("send", command))) {
        uart_send(bytes, read_hex(rest, bytes, sizeof bytes));
    } else if ((rest = after("patience", command))) {
        port_set_patience(MS(number(&rest)));
    } else if (after("hurry", command)) {
        port_hurry();
    } else if (after("unplug", command)) {
        port_unplug();
    } else if ((rest = after("noise", command))) {
        unsigned one_in = number(&rest);
        uart_set_noise(one_in, number(&rest));
    } else if ((rest = after("hang", command))) {
        chip_hang(after("masked", rest));
    } else {
        fail("unknown command: %s", command);
    }
    return false;
}

/* Whoever sends a command waits for its answer, so no second one can hide in the stream's buffer. */
static void obey_input(void)
{
    char *line = NULL;
    size_t size = 0;
    while (!stopping) {
        if (going && poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) <= 0) {
            advance(NEVER);
            continue;
        }
        if (getline(&line, &size, stdin) < 0)
            break;
        line[strcspn(line, "\n")] = '\0';
        obey(line);
        putchar('\n');
    }
    free(line);
}

int main(int count, char **arguments)
{
    if (count < 2)
        fail("usage: simulator IMAGE [COMMAND]... [-]");
    sigaction(SIGINT, &(struct sigaction){.sa_handler = stop}, NULL);
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = stop}, NULL);
    setvbuf(stdout, NULL, _IOLBF, 0);
    chip_start(arguments[1]);
    for (int i = 2; i < count && !stopping; i++) {
        if (strcmp(arguments[i], "-") == 0) {
            obey_input();
            return 0;
        }
        if (obey(arguments[i]))
            putchar('\n');
    }
    while (going && !stopping)
        advance(NEVER);
    return 0;
}
