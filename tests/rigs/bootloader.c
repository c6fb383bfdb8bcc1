/* An Arduino board in simavr: an ATmega328P that holds only a bootloader, behind a pseudo-terminal.
 *
 *     bootloader BOOTLOADER.hex FLASH.bin
 *
 * Prints the port's path, and serves it until standard input ends. Then lets the bootloader hand over to the program,
 * and writes the flash below the bootloader to FLASH.bin. Any fault gives a message and status 1.
 *
 * The chip's clock stands still while it waits for the host, so a slow host cannot run into the bootloader's timeout.
 */
#define _GNU_SOURCE
#include <poll.h>
#include <pty.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_hex.h>

enum {
    HZ = 16000000,
    MILLISECOND = HZ / 1000,
    FLASH_SIZE = 0x8000,
    /* Debian's optiboot runs a few bytes past the end of the flash. */
    OVERHANG = 0x100,
    /* avrdude begins with two 2-byte requests whose answers it discards after a fixed wait. An answer that a busy
     * machine delayed would put it out of step, so the board misses them, as one still in reset does. */
    DEAF_BYTES = 4,
    UCSR0A = 0xC0,
    U2X0 = 0x02,
    UBRR0L = 0xC4,
};

static avr_t *avr;
static int master, slave;
static avr_cycle_count_t last_output;
static bool answered, wrong_baud;

static void fail(const char *message)
{
    fprintf(stderr, "bootloader rig: %s\n", message);
    exit(1);
}

static void never_sleep(avr_t *chip, avr_cycle_count_t cycles) {}

static void on_output(avr_irq_t *irq, uint32_t value, void *unused)
{
    uint8_t byte = value;
    if (write(master, &byte, 1) != 1)
        fail("cannot write to the port");
    last_output = avr->cycle;
    answered = true;
}

static void step(void)
{
    int state = avr_run(avr);
    if (state == cpu_Done || state == cpu_Crashed)
        fail("the chip stopped");
}

static void run_for(avr_cycle_count_t cycles)
{
    for (avr_cycle_count_t end = avr->cycle + cycles; avr->cycle < end;)
        step();
}

/* Run until an answer has been followed by silence, or it is clear that the request is not yet whole. */
static void run_until_quiet(void)
{
    last_output = avr->cycle;
    while (avr->cycle - last_output < (answered ? 3 : 50) * MILLISECOND)
        step();
}

static unsigned chip_baud(void)
{
    return HZ / (avr->data[UCSR0A] & U2X0 ? 8 : 16) / (avr->data[UBRR0L] + 1);
}

/* A pseudo-terminal carries bytes at any speed, and a real line only when both ends agree. */
static void check_baud(void)
{
    struct termios settings;
    tcgetattr(slave, &settings);
    speed_t speed = cfgetospeed(&settings);
    double ratio = (speed == B115200 ? 115200.0 : speed == B57600 ? 57600.0 : 0.0) / chip_baud();
    wrong_baud |= ratio < 0.96 || ratio > 1.04;
}

static uint32_t load_bootloader(const char *path)
{
    uint32_t size, start;
    uint8_t *code = read_ihex_file(path, &size, &start);
    if (!code || start + size > FLASH_SIZE + OVERHANG)
        fail("cannot load the bootloader");
    avr = avr_make_mcu_by_name("atmega328p");
    avr->flashend += OVERHANG;
    avr_init(avr);
    memcpy(avr->flash + start, code, size);
    avr->frequency = HZ;
    avr->sleep = never_sleep;
    avr->codeend = avr->flashend;
    avr->pc = avr->reset_pc = start;
    avr_regbit_set(avr, avr->reset_flags.extrf);
    return start;
}

static void serve(void)
{
    uint32_t flags = 0;
    avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &flags);
    avr_irq_register_notify(avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), UART_IRQ_OUTPUT), on_output, NULL);
    avr_irq_t *input = avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), UART_IRQ_INPUT);
    run_for(500 * MILLISECOND); /* The bootloader blinks the LED before it listens. */

    struct pollfd sources[] = {{master, POLLIN}, {STDIN_FILENO, POLLIN}};
    for (unsigned received = 0; poll(sources, 2, -1) > 0 && !sources[1].revents;) {
        uint8_t bytes[512];
        ssize_t count = read(master, bytes, sizeof bytes);
        answered = false;
        for (ssize_t i = 0; i < count; i++) {
            if (++received <= DEAF_BYTES)
                continue;
            check_baud();
            avr_raise_irq(input, bytes[i]);
            run_for(12 * (HZ / chip_baud()));
        }
        run_until_quiet();
    }
}

int main(int argc, char **argv)
{
    if (argc != 3)
        fail("usage: bootloader BOOTLOADER.hex FLASH.bin");
    /* simavr prints remarks on standard output, where only the path may go. */
    int output = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    uint32_t start = load_bootloader(argv[1]);

    struct termios raw = {0};
    cfmakeraw(&raw);
    if (openpty(&master, &slave, NULL, &raw, NULL))
        fail("cannot make a pseudo-terminal");
    dprintf(output, "%s\n", ttyname(slave));
    serve();
    if (wrong_baud) /* Not sooner: avrdude spins for ever on a pseudo-terminal whose far end has closed. */
        fail("the host's baud rate is not the bootloader's");

    for (avr_cycle_count_t end = avr->cycle + 5 * HZ; avr->pc >= start; step())
        if (avr->cycle > end)
            fail("the bootloader did not start the program");

    FILE *file = fopen(argv[2], "wb");
    if (!file || fwrite(avr->flash, 1, start, file) != start || fclose(file))
        fail("cannot write the flash to a file");
    return 0;
}
