#include "bus.h"

#include <avr_ioport.h>

#include "chip.h"

enum { ACK = 1 << 1, ATT = 1 << 2, DAT = 1 << 4 };

#define SPIF 0x80
#define SPCR_MATTERS 0x7C
#define SLAVE_MODE_3_LSB_FIRST 0x6C
#define PAD_ADDRESS 0x01

#define FIRST_CLOCK_AFTER US(16)
#define ACK_EARLIEST US(6)
#define ACK_LATEST US(14)
#define ACK_GIVEN_UP US(100)
#define ACK_SHORTEST US(2)
#define ACK_LONGEST US(6)
#define NEXT_CLOCK_AFTER US(1.1)
#define RELEASED_AFTER US(15)

struct range bus_ack_delay = {NEVER, 0}, bus_ack_width = {NEVER, 0};

static uint8_t ddr, port;
static uint8_t shift_register, received;
static bool att_high = true, addressed, shifting, loaded, flag_read;
static bool acking, ack_began, ack_ended;
static uint64_t byte_ended_at, ack_began_at, att_rose_at;
static unsigned acks;

static double microseconds(uint64_t cycles)
{
    return cycles * 1e6 / HZ;
}

static void widen(struct range *range, uint64_t value)
{
    if (value < range->least)
        range->least = value;
    if (value > range->most)
        range->most = value;
}

/* SPIF clears when SPSR has been read with it set, and SPDR is then touched. */
static uint8_t read_status(avr_t *avr, avr_io_addr_t address, void *unused)
{
    (void)unused;
    flag_read = avr->data[address] & SPIF;
    return avr->data[address];
}

static void touch_data(void)
{
    if (flag_read)
        chip->data[SPSR] &= ~SPIF;
    flag_read = false;
}

static uint8_t read_data(avr_t *avr, avr_io_addr_t address, void *unused)
{
    (void)avr, (void)address, (void)unused;
    touch_data();
    return received;
}

static void write_data(avr_t *avr, avr_io_addr_t address, uint8_t value, void *unused)
{
    (void)avr, (void)address, (void)unused;
    if (shifting || (ack_began && !att_high))
        fail("a reply byte was loaded after its ACK");
    touch_data();
    shift_register = value;
    loaded = true;
}

void bus_set_att(bool high)
{
    att_high = high;
    avr_raise_irq(avr_io_getirq(chip, AVR_IOCTL_IOPORT_GETIRQ('B'), 2), high);
}

void bus_attach(void)
{
    chip->io[AVR_DATA_TO_IO(SPSR)].r.c = read_status;
    chip->io[AVR_DATA_TO_IO(SPDR)].r.c = read_data;
    chip->io[AVR_DATA_TO_IO(SPDR)].w.c = write_data;
    /* A reset zeroes PINB, and simavr ignores a level that it has seen before. */
    bus_set_att(!att_high);
    bus_set_att(!att_high);
}

static void begin_ack(void)
{
    uint64_t delay = chip_now() - byte_ended_at;
    if (att_high && chip_now() - att_rose_at > US(1))
        fail("ACK was pulled low while ATT was high");
    if (!att_high && !addressed)
        fail("ACK was pulled low for another device's address");
    if (delay < ACK_EARLIEST || delay > ACK_LATEST)
        fail("ACK started %.1f us after the byte, and not 6 to 14 us", microseconds(delay));
    if (!loaded)
        fail("ACK came with no reply byte loaded");
    widen(&bus_ack_delay, delay);
    ack_began = true;
    ack_began_at = chip_now();
    acks++;
}

static void end_ack(void)
{
    uint64_t width = chip_now() - ack_began_at;
    if (width < ACK_SHORTEST || width > ACK_LONGEST)
        fail("ACK lasted %.1f us, and not 2 to 6 us", microseconds(width));
    widen(&bus_ack_width, width);
    ack_ended = true;
}

void bus_watch_pins(void)
{
    if (chip->data[DDRB] == ddr && chip->data[PORTB] == port)
        return;
    uint8_t now_driven = chip->data[DDRB] & ~ddr;
    ddr = chip->data[DDRB];
    port = chip->data[PORTB];
    if (ddr & ~(ACK | DAT) || port & ~ACK)
        fail("an input is driven or pulled up: DDRB is %02X and PORTB %02X", ddr, port);
    if (now_driven & DAT && !addressed)
        fail("DAT was driven while the pad was not addressed");
    if (acking != !!(ddr & port & ACK)) {
        acking = !acking;
        acking ? begin_ack() : end_ack();
    }
}

static uint8_t exchange(uint8_t command, unsigned khz)
{
    bool enabled = chip->data[SPCR] != 0; /* not just after a reset */
    if (enabled && (chip->data[SPCR] & SPCR_MATTERS) != SLAVE_MODE_3_LSB_FIRST)
        fail("SPI is not a slave in mode 3 with the lowest bit first: SPCR is %02X", chip->data[SPCR]);
    uint8_t reply = ddr & DAT ? ~shift_register : 0xFF;
    shifting = true;
    chip_run(chip_now() + HZ / 1000 * 15 / 2 / khz, NULL); /* from the first falling edge to the last rising one */
    shifting = loaded = ack_began = ack_ended = false;
    byte_ended_at = chip_now();
    if (enabled) {
        shift_register = received = command;
        chip->data[SPSR] |= SPIF;
    }
    return reply;
}

static bool await_ack(void)
{
    chip_run(byte_ended_at + ACK_GIVEN_UP, &ack_ended);
    if (ack_ended)
        chip_run(chip_now() + NEXT_CLOCK_AFTER, NULL);
    return ack_ended;
}

void bus_transact(struct transaction *transaction)
{
    unsigned length = transaction->length, count = 0;
    acks = 0;
    ack_began = false;
    bus_set_att(false);
    chip_run(chip_now() + FIRST_CLOCK_AFTER, NULL);
    for (;;) {
        transaction->reply[count] = exchange(transaction->command[count], transaction->khz);
        addressed = transaction->command[0] == PAD_ADDRESS;
        if (++count == 2 && transaction->follow_id)
            length = 3 + 2 * (transaction->reply[1] & 0x0F);
        if (count == length)
            break;
        if (!addressed) /* some other device acknowledges, and the console carries on */
            chip_run(chip_now() + ACK_LATEST, NULL);
        else if (!await_ack())
            break;
    }
    chip_run(chip_now() + HZ / 1000 * 2 / transaction->khz, NULL);
    bus_set_att(true);
    att_rose_at = chip_now();
    chip_run(att_rose_at + RELEASED_AFTER, NULL);
    addressed = false;
    if (ddr & DAT || acking)
        fail("%s was not released when ATT rose", acking ? "ACK" : "DAT");
    transaction->exchanged = count;
    transaction->acks = acks;
}
