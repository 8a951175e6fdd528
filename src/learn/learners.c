#include "learn/learner.h"

const Method *const learners[] = {
    &lightgbm_learner.method,    &xgboost_learner.method,     &gbdt_learner.method,
    &forest_learner.method,      &extra_trees_learner.method, &tree_learner.method,
    &svm_learner.method,         &boosted_svm_learner.method, &kernel_ridge_learner.method,
    &elastic_net_learner.method, &naive_bayes_learner.method, &surface_learner.method,
    &blend_learner.method,       &average_learner.method,     NULL,
};
