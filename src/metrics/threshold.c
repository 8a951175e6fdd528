#include "metrics/threshold.h"

#include <math.h>

/* Between the last part to inspect and the first to pass. */
static double threshold_after(const Outcomes *ranked, size_t inspected)
{
    if (inspected == ranked->count)
        return 0;
    double passed = ranked->parts[inspected].risk;
    double above = nextafter(passed, INFINITY);
    return inspected ? fmax((ranked->parts[inspected - 1].risk + passed) / 2, above) : above;
}

static double merit(Rule rule, double inspected, double caught, double parts, double defects)
{
    if (rule.kind == RULE_BUDGET)
        return -fabs(inspected - rule.value * parts);
    if (rule.kind == RULE_CATCH)
        return caught >= rule.value * defects - 1e-9 ? -inspected : -INFINITY;
    return 2 * caught / fmax(inspected + defects, 1);
}

double threshold_for(const Outcomes *ranked, Rule rule)
{
    if (rule.kind == RULE_COST)
        return rule.value;

    size_t defects = outcomes_count_defects(ranked);
    size_t best = 0;
    double best_merit = merit(rule, 0, 0, ranked->count, defects);
    for (size_t inspected = 1, caught = 0; inspected <= ranked->count; inspected++) {
        caught += ranked->parts[inspected - 1].defect;
        if (inspected < ranked->count && ranked->parts[inspected].risk == ranked->parts[inspected - 1].risk)
            continue;
        double here = merit(rule, inspected, caught, ranked->count, defects);
        if (here > best_merit) {
            best_merit = here;
            best = inspected;
        }
    }
    return threshold_after(ranked, best);
}

void outcomes_mark(Outcomes *outcomes, double threshold)
{
    for (size_t i = 0; i < outcomes->count; i++)
        outcomes->parts[i].inspect = outcomes->parts[i].risk >= threshold;
}
