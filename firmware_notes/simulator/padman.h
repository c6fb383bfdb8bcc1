/* A model of the PS2's usual pad driver, written from a reading of ps2sdk's padman.
 *
 * It reads as many bytes as the last mode that it knew had, and queries the pad afresh when the mode is another. The
 * game gets nothing from a 43, from a read that finds another mode or fails, or from the short read on either side of
 * a query. A port that the game has not opened is only probed.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "bus.h"

/* The game opens or closes its port. */
void padman_open(bool open);

/* The game asks for the mode with this id, once the driver is free. */
void padman_set_mode(uint8_t id);

/* Makes this field's transaction, if there is one, and tells whether the game gets its reply. */
bool padman_play_field(struct transaction *transaction);
