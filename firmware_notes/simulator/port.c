#define _GNU_SOURCE
#include "port.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#include "chip.h"
#include "uart.h"

/* After a longer stall the time is written off, since racing to catch up would make the host look slow. */
#define MOST_CAUGHT_UP_NS 20000000

static int master = -1, slave = -1;
static bool paced;
static int64_t wall_less_simulated_ns;
static uint64_t patience, heard_at;

const char *port_open(void)
{
    struct termios settings;
    master = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
    /* Our own handle on the slave keeps the port alive between hosts. */
    if (master < 0 || grantpt(master) || unlockpt(master) || (slave = open(ptsname(master), O_RDWR | O_NOCTTY)) < 0 ||
        tcgetattr(slave, &settings))
        fail("cannot open a pseudo-terminal: %s", strerror(errno));
    cfmakeraw(&settings);
    cfsetspeed(&settings, B500000);
    tcsetattr(slave, TCSANOW, &settings);
    paced = true;
    return ptsname(master);
}

bool port_is_open(void)
{
    return master >= 0;
}

void port_unplug(void)
{
    close(master);
    close(slave);
    master = slave = -1;
    patience = 0;
}

void port_hurry(void)
{
    paced = false;
}

void port_set_patience(uint64_t cycles)
{
    patience = cycles;
}

static bool host_has_the_baud_rate(void)
{
    static bool told;
    struct termios settings;
    if (tcgetattr(slave, &settings) || cfgetospeed(&settings) == B500000)
        return true;
    if (!told)
        fputs("The host is not at 500000 baud, so the adapter cannot hear it.\n", stderr);
    told = true;
    return false;
}

static void move_bytes(void)
{
    uint8_t bytes[256];
    size_t count = uart_take(bytes, sizeof bytes);
    /* With no host to read them, bytes are lost, as on a real port. */
    if (count && write(master, bytes, count) < 0 && errno != EAGAIN)
        fail("cannot write to the pseudo-terminal: %s", strerror(errno));
    ssize_t got = uart_room() >= sizeof bytes ? read(master, bytes, sizeof bytes) : 0;
    if (got > 0 && host_has_the_baud_rate()) {
        uart_send(bytes, got);
        heard_at = chip_now();
    }
}

static void keep_pace(void)
{
    struct timespec wall;
    clock_gettime(CLOCK_MONOTONIC, &wall);
    int64_t simulated_ns = chip_now() * 1000 / US(1);
    int64_t behind_ns = wall.tv_sec * INT64_C(1000000000) + wall.tv_nsec - wall_less_simulated_ns - simulated_ns;
    if (behind_ns > MOST_CAUGHT_UP_NS || behind_ns < -MOST_CAUGHT_UP_NS)
        wall_less_simulated_ns += behind_ns;
    else if (behind_ns < 0)
        nanosleep(&(struct timespec){.tv_nsec = -behind_ns}, NULL);
}

bool port_serve(void)
{
    if (port_is_open())
        move_bytes();
    if (patience && heard_at && chip_now() - heard_at > patience) {
        poll(&(struct pollfd){.fd = master, .events = POLLIN}, 1, 5);
        return false;
    }
    if (paced)
        keep_pace();
    return true;
}
