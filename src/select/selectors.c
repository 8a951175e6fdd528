#include "select/swarm.h"

const Method *const selectors[] = {
    &dragonfly_selector.method,
    &genetic_selector.method,
    &particle_swarm_selector.method,
    NULL,
};
