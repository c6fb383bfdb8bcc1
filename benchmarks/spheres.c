/* The baseline for spheres.py: plain loops that test every sphere, and write down the indices that touch. */

#include <stdint.h>

typedef struct {
    float x, y, z, radius;
} Sphere;

static inline int touch(Sphere a, Sphere b) {
    float dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z, reach = a.radius + b.radius;
    return !((dx * dx + dy * dy) + dz * dz > reach * reach);
}

/* `out` has room for `count` indices. Returns how many touch. */
int64_t one_against_many(const Sphere *one, const Sphere *many, int64_t count, int64_t *out) {
    const Sphere a = *one;
    int64_t found = 0;
    for (int64_t i = 0; i < count; i++)
        if (touch(a, many[i]))
            out[found++] = i;
    return found;
}

/* Writes at most `room` pairs. Returns how many there are. */
int64_t all_pairs(const Sphere *spheres, int64_t count, int64_t *out, int64_t room) {
    int64_t found = 0;
    for (int64_t i = 0; i < count; i++) {
        const Sphere a = spheres[i];
        for (int64_t j = i + 1; j < count; j++)
            if (touch(a, spheres[j])) {
                if (found < room) {
                    out[2 * found] = i;
                    out[2 * found + 1] = j;
                }
                found++;
            }
    }
    return found;
}
