#include "resample/bursts.h"

#include "numeric/order.h"

#include <math.h>

/* The last window to open before a defect holds all that any window does whose first defect it is. So only those
 * windows are looked at, however long the gaps. */
bool *bursts_mark(Arena *arena, const double *times, size_t count, Windows windows)
{
    bool *burst = arena_new(arena, bool, count);
    const uint32_t *order = order_ascending(arena, times, count);
    if (!arena_ok(arena, NULL))
        return NULL;
    for (size_t first = 0, end = 0, marked = 0; first < count; first++) {
        double opens = windows.start + floor((times[order[first]] - windows.start) / windows.step) * windows.step;
        while (end < count && times[order[end]] < opens + windows.length)
            end++;
        if (end > first + windows.calm)
            for (marked = MAX(marked, first); marked < end; marked++)
                burst[order[marked]] = true;
    }
    return burst;
}
