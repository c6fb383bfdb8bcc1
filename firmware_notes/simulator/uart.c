#include "uart.h"

#include <avr_uart.h>
#include <stdlib.h>
#include <string.h>

#include "chip.h"

#define BAUD 500000
#define BYTE_TIME (HZ / BAUD * 10)
#define LINE_SIZE 16384
#define RXC 0x80
#define U2X 0x02
#define RXCIE 0x80
#define RXEN 0x10
#define FORMAT_8N1 0x06

struct line {
    uint8_t bytes[LINE_SIZE];
    size_t written, read;
    unsigned seed;
};

struct uart_figures uart_figures;

static struct line inward, outward;
static unsigned noise;
static uint64_t arrival = NEVER;
static uint8_t waiting[2];
static unsigned waiting_count;
static avr_int_vector_t *receive_vector;

static void put(struct line *line, uint8_t byte)
{
    if (line->written - line->read < LINE_SIZE)
        line->bytes[line->written++ % LINE_SIZE] = byte;
}

static void put_noisily(struct line *line, uint8_t byte, unsigned *damaged)
{
    if (!noise || rand_r(&line->seed) % noise) {
        put(line, byte);
        return;
    }
    ++*damaged;
    enum { CHANGED, REPEATED, LOST, WAYS } way = rand_r(&line->seed) % WAYS;
    if (way == CHANGED) {
        put(line, byte ^ (1 + rand_r(&line->seed) % 255));
    } else if (way == REPEATED) {
        put(line, byte);
        put(line, byte);
    }
}

void uart_set_noise(unsigned one_in, unsigned seed)
{
    noise = one_in;
    inward.seed = seed;
    outward.seed = ~seed;
}

static void check_format(void)
{
    const uint8_t *data = chip->data;
    unsigned baud = HZ / (data[UCSR0A] & U2X ? 8 : 16) / ((data[UBRR0H] << 8 | data[UBRR0L]) + 1);
    if (baud != BAUD || data[UCSR0C] != FORMAT_8N1)
        fail("the UART is not at %d baud, 8N1: it is at %u baud, and UCSR0C is %02X", BAUD, baud, data[UCSR0C]);
}

static uint8_t read_status(avr_t *avr, avr_io_addr_t address, void *unused)
{
    (void)unused;
    return (avr->data[address] & ~RXC) | (waiting_count ? RXC : 0);
}

static uint8_t read_data(avr_t *avr, avr_io_addr_t address, void *unused)
{
    (void)avr, (void)address, (void)unused;
    uint8_t byte = waiting[0];
    if (waiting_count) {
        waiting[0] = waiting[1];
        waiting_count--;
    }
    return byte;
}

static void transmitted(avr_irq_t *irq, uint32_t value, void *unused)
{
    (void)irq, (void)unused;
    check_format();
    put_noisily(&outward, value, &uart_figures.damaged_out);
}

void uart_attach(void)
{
    for (avr_io_t *io = chip->io_port; io; io = io->next)
        if (strcmp(io->kind, "uart") == 0)
            receive_vector = &((avr_uart_t *)io)->rxc;
    uint32_t no_flags = 0;
    avr_ioctl(chip, AVR_IOCTL_UART_SET_FLAGS('0'), &no_flags);
    chip->io[AVR_DATA_TO_IO(UCSR0A)].r.c = read_status;
    chip->io[AVR_DATA_TO_IO(UDR0)].r.c = read_data;
    avr_irq_register_notify(avr_io_getirq(chip, AVR_IOCTL_UART_GETIRQ('0'), UART_IRQ_OUTPUT), transmitted, NULL);
    waiting_count = 0;
}

static void receive(uint8_t byte)
{
    if (!(chip->data[UCSR0B] & RXEN))
        return;
    check_format();
    if (waiting_count < sizeof waiting)
        waiting[waiting_count++] = byte;
    else if (!chip_hung)
        fail("more than two UART bytes were waiting");
    if (waiting_count > uart_figures.most_waiting)
        uart_figures.most_waiting = waiting_count;
}

uint64_t uart_advance(void)
{
    if (chip_now() >= arrival) {
        receive(inward.bytes[inward.read++ % LINE_SIZE]);
        arrival = inward.read < inward.written ? arrival + BYTE_TIME : NEVER;
    }
    /* On the chip this interrupt is a level, so it is gone once a masked loop has read the byte. */
    if (waiting_count && chip->sreg[S_I] && chip->data[UCSR0B] & RXCIE && !receive_vector->pending)
        avr_raise_interrupt(chip, receive_vector);
    return arrival;
}

size_t uart_room(void)
{
    return (LINE_SIZE - (inward.written - inward.read)) / 2; /* noise may repeat every byte */
}

void uart_send(const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        put_noisily(&inward, bytes[i], &uart_figures.damaged_in);
    if (arrival == NEVER && inward.read < inward.written)
        arrival = chip_now() + BYTE_TIME;
}

size_t uart_take(uint8_t *bytes, size_t most)
{
    size_t count = 0;
    while (count < most && outward.read < outward.written)
        bytes[count++] = outward.bytes[outward.read++ % LINE_SIZE];
    return count;
}
