/* A stand-in for ViGEmClient.dll. It notes what it is given, a line at a time, in the file that WAYPAD_REPORTS names.
 * Without that variable, it answers as the real one does when the driver is not installed. */
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPORT __declspec(dllexport)
#define SUCCESS 0x20000000u
#define BUS_NOT_FOUND 0xE0000001u

typedef struct { uint16_t buttons; uint8_t l2, r2; int16_t lx, ly, rx, ry; } X360Report;
typedef struct { uint8_t lx, ly, rx, ry; uint16_t buttons; uint8_t special, l2, r2; } Ds4Report;

static unsigned note(const char *format, ...) {
    FILE *file = fopen(getenv("WAYPAD_REPORTS"), "a");
    va_list values;
    va_start(values, format);
    vfprintf(file, format, values);
    va_end(values);
    fclose(file);
    return SUCCESS;
}

EXPORT const char *vigem_alloc(void) { return "bus"; }
EXPORT unsigned vigem_connect(void *bus) { return getenv("WAYPAD_REPORTS") ? SUCCESS : BUS_NOT_FOUND; }
EXPORT const char *vigem_target_ds4_alloc(void) { return "ds4"; }
EXPORT const char *vigem_target_x360_alloc(void) { return "x360"; }
EXPORT unsigned vigem_target_add(void *bus, const char *pad) { return note("plugged %s\n", pad); }
EXPORT unsigned vigem_target_remove(void *bus, const char *pad) { return note("unplugged %s\n", pad); }
EXPORT int vigem_target_is_attached(void *pad) { return 1; }

EXPORT unsigned vigem_target_ds4_update(void *bus, void *pad, Ds4Report r) {
    return note("%d %d %d %d %d %d %d\n", r.buttons, r.l2, r.r2, r.lx, r.ly, r.rx, r.ry);
}

EXPORT unsigned vigem_target_x360_update(void *bus, void *pad, X360Report r) {
    return note("%d %d %d %d %d %d %d\n", r.buttons, r.l2, r.r2, r.lx, r.ly, r.rx, r.ry);
}

/* vgamepad looks these up as it is imported. Waypad needs nothing of them. */
#define IDLE(name) EXPORT unsigned vigem_##name(void) { return 0; }
IDLE(free) IDLE(disconnect) IDLE(target_free) IDLE(target_get_index) IDLE(target_get_type)
IDLE(target_set_vid) IDLE(target_set_pid) IDLE(target_get_vid) IDLE(target_get_pid)
IDLE(target_ds4_update_ex_ptr) IDLE(target_x360_get_user_index)
IDLE(target_ds4_register_notification) IDLE(target_ds4_unregister_notification)
IDLE(target_x360_register_notification) IDLE(target_x360_unregister_notification)
