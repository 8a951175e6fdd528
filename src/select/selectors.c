#include "select/ranking.h"
#include "select/swarm.h"

const Method *const selectors[] = {
    &xgboost_importance_selector.method,
    &forest_importance_selector.method,
    &f_test_selector.method,
    &dragonfly_selector.method,
    &genetic_selector.method,
    &particle_swarm_selector.method,
    NULL,
};
