#include "chip.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bus.h"
#include "uart.h"

#define FLASH_BELOW_BOOTLOADER 0x7800
#define VECTORS_END (26 * 4)
#define RAM_START 0x100
#define UNWRITTEN 0xA5
#define WDIF 0x80
#define WDIE 0x40

/* simavr enters an interrupt for nothing. The chip takes 4 cycles, and 4 more to wake. */
#define INTERRUPT_CYCLES 8

avr_t *chip;
unsigned chip_resets;
bool chip_hung;

static uint64_t epoch; /* newer versions of simavr count cycles from the last reset */
static uint64_t wake_at;
static bool was_reset;
static void (*core_reset)(avr_t *);

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "The simulator stopped at %.3f ms: ", chip ? chip_now() * 1000.0 / HZ : 0);
    vfprintf(stderr, format, arguments);
    fputs(".\n", stderr);
    va_end(arguments);
    exit(1);
}

uint64_t chip_now(void)
{
    return epoch + chip->cycle;
}

static void log_errors(avr_t *avr, const int level, const char *format, va_list arguments)
{
    (void)avr;
    if (level == LOG_ERROR)
        vfprintf(stderr, format, arguments);
}

static void note_reset(avr_t *avr)
{
    if (core_reset)
        core_reset(avr);
    was_reset = true;
}

/* simavr adds 1 + cycles when this returns. Take off whatever would pass our own next event. */
static void sleep_no_longer(avr_t *avr, avr_cycle_count_t cycles)
{
    uint64_t allowed = wake_at > chip_now() ? wake_at - chip_now() - 1 : 0;
    if (cycles > allowed)
        avr->cycle -= cycles - allowed;
}

void chip_start(const char *image)
{
    FILE *file = fopen(image, "rb");
    if (!file)
        fail("cannot read %s: %s", image, strerror(errno));
    avr_global_logger_set(log_errors);
    chip = avr_make_mcu_by_name("atmega328p");
    avr_init(chip);
    chip->frequency = HZ;
    chip->sleep = sleep_no_longer;
    core_reset = chip->reset;
    chip->reset = note_reset;
    size_t size = fread(chip->flash, 1, FLASH_BELOW_BOOTLOADER + 1, file);
    fclose(file);
    if (size == 0 || size > FLASH_BELOW_BOOTLOADER)
        fail("%s is empty, or does not fit below a bootloader", image);
    memset(chip->data + RAM_START, UNWRITTEN, chip->ramend + 1 - RAM_START);
    bus_attach();
    uart_attach();
}

static void step(void)
{
    avr_cycle_count_t before = chip->cycle;
    if (chip->state == cpu_Running && chip->pc && chip->pc < VECTORS_END)
        chip->cycle += INTERRUPT_CYCLES;
    int state = avr_run(chip);
    if (state == cpu_Sleeping)
        chip_hung = false;
    else if (state != cpu_Running)
        fail("the firmware crashed at %04X", chip->pc);
    if (was_reset) {
        was_reset = false;
        chip_resets++;
        if (chip->cycle < before)
            epoch += before;
        bus_attach();
        uart_attach();
    }
    /* On the chip, a watchdog interrupt that is never served ends in a reset at the next timeout. */
    if (chip_hung && !chip->sreg[S_I] && chip->data[WDTCSR] & WDIF)
        chip->data[WDTCSR] &= ~WDIE;
}

void chip_run(uint64_t until, const bool *stop)
{
    while (chip_now() < until && !(stop && *stop)) {
        uint64_t next_byte = uart_advance();
        wake_at = next_byte < until ? next_byte : until;
        if (chip->interrupt_state > 0) /* one that we raised comes before the next instruction */
            avr_service_interrupts(chip);
        step();
        bus_watch_pins();
    }
}

void chip_hang(bool masked)
{
    static const uint8_t jump_to_self[] = {0xFF, 0xCF};
    for (uint64_t limit = chip_now() + MS(10); chip->state != cpu_Sleeping && chip_now() < limit;)
        chip_run(chip_now() + 1, NULL);
    memcpy(chip->flash + FLASH_BELOW_BOOTLOADER, jump_to_self, sizeof jump_to_self);
    chip->pc = FLASH_BELOW_BOOTLOADER;
    chip->state = cpu_Running;
    chip->sreg[S_I] = !masked;
    chip_hung = true;
}

unsigned chip_spare_ram(void)
{
    unsigned longest = 0, length = 0;
    for (unsigned at = RAM_START; at <= chip->ramend; at++) {
        length = chip->data[at] == UNWRITTEN ? length + 1 : 0;
        if (length > longest)
            longest = length;
    }
    return longest;
}
