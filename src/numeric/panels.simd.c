#include "numeric/panel_lanes.h"

void SIMD_NAME(panels_distances)(const Panels *panels, const float *point, float *distances)
{
    for (size_t slot = 0; slot < panels->slots; slot += PANEL) {
        Floats found[PANEL_VECTORS];
        panel_distances(panels, slot, point, found);
        for (int v = 0; v < PANEL_VECTORS; v++)
            floats_store(distances + slot + v * LANES, found[v]);
    }
}

double SIMD_NAME(panels_total_distance)(const Panels *panels, const float *point, size_t begin, size_t end)
{
    Floats total = {0};
    for (size_t slot = begin; slot < end; slot += PANEL) {
        Floats found[PANEL_VECTORS];
        panel_distances(panels, slot, point, found);
        int32_t filled = MIN(end - slot, PANEL);
        for (int v = 0; v < PANEL_VECTORS; v++)
            total += floats_select(ints_counting(v * LANES) < filled, floats_root(found[v]), (Floats){0});
    }
    return floats_sum(total);
}
