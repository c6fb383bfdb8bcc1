/* The link's frames: 00 COBS(type sequence body crc32) 00. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define FRAME_BODY_MAX 64
#define FRAME_CRC_SIZE 4

struct frame {
    uint8_t type, sequence;
    uint8_t body[FRAME_BODY_MAX + FRAME_CRC_SIZE];
    uint8_t length; /* of the body, without the CRC */
};

/* Takes the next byte from the host. If that ends a good frame, gives the frame, which lasts until the next call. */
const struct frame *frame_receive(uint8_t byte);

/* Adds the CRC, and sends the frame. */
void frame_send(struct frame *frame);
