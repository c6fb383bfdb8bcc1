#include "frame.h"

#include <avr/pgmspace.h>
#include <stddef.h>
#include <string.h>

#include "uart.h"

#define HEADER_SIZE offsetof(struct frame, body)
#define PACKET_MAX offsetof(struct frame, length)

static uint32_t crc32(const uint8_t *bytes, uint8_t count)
{
    static const uint32_t nibbles[16] PROGMEM = {
        0x00000000, 0x1DB71064, 0x3B6E20C8, 0x26D930AC, 0x76DC4190, 0x6B6B51F4, 0x4DB26158, 0x5005713C,
        0xEDB88320, 0xF00F9344, 0xD6D6A3E8, 0xCB61B38C, 0x9B64C2B0, 0x86D3D2D4, 0xA00AE278, 0xBDBDF21C,
    };
    uint32_t crc = UINT32_MAX;
    while (count--) {
        crc ^= *bytes++;
        crc = crc >> 4 ^ pgm_read_dword(&nibbles[crc & 15]);
        crc = crc >> 4 ^ pgm_read_dword(&nibbles[crc & 15]);
    }
    return ~crc;
}

/* No packet is long enough for a COBS block of 254 bytes, so every block but the last stands for a zero after it. */
static struct frame incoming;
static uint8_t size; /* PACKET_MAX + 1 once the packet is too long */
static uint8_t block_left;
static bool begun;

static void append(uint8_t byte)
{
    if (size < PACKET_MAX)
        ((uint8_t *)&incoming)[size] = byte;
    if (size <= PACKET_MAX)
        size++;
}

static bool finish(void)
{
    if (block_left || size < HEADER_SIZE + FRAME_CRC_SIZE || size > PACKET_MAX)
        return false;
    incoming.length = size - HEADER_SIZE - FRAME_CRC_SIZE;
    uint32_t crc = crc32((const uint8_t *)&incoming, HEADER_SIZE + incoming.length);
    return memcmp(&crc, incoming.body + incoming.length, FRAME_CRC_SIZE) == 0;
}

const struct frame *frame_receive(uint8_t byte)
{
    if (byte == 0) {
        bool good = finish();
        size = block_left = 0;
        begun = false;
        return good ? &incoming : NULL;
    }
    if (block_left) {
        append(byte);
        block_left--;
    } else {
        if (begun)
            append(0);
        begun = true;
        block_left = byte - 1;
    }
    return NULL;
}

void frame_send(struct frame *frame)
{
    const uint8_t *next = (const uint8_t *)frame;
    uint32_t crc = crc32(next, HEADER_SIZE + frame->length);
    memcpy(frame->body + frame->length, &crc, FRAME_CRC_SIZE);
    const uint8_t *end = next + HEADER_SIZE + frame->length + FRAME_CRC_SIZE;

    uart_write(0);
    do {
        const uint8_t *zero = next;
        while (zero < end && *zero)
            zero++;
        uart_write(zero - next + 1);
        while (next < zero)
            uart_write(*next++);
    } while (next++ < end);
    uart_write(0);
}
