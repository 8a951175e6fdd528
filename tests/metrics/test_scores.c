#include "base/rng.h"
#include "metrics/intervals.h"
#include "metrics/threshold.h"
#include "support/check.h"

enum { MOST = 600 };

/* Defects have risks `separation` deviations above those of good parts, so the true ROC-AUC is Phi(separation / sqrt
 * 2). */
static Outcomes draw(Outcome *parts, size_t count, size_t defects, double separation, double rounding, Rng *rng)
{
    for (size_t i = 0; i < count; i++) {
        double risk = rng_normal(rng) + (i < defects) * separation;
        parts[i] = (Outcome){.risk = rounding ? round(risk / rounding) : risk, .defect = i < defects, .unit = i};
    }
    Outcomes outcomes = {parts, count, .has_risks = true, .budget = 0.1};
    assert_true(outcomes_rank(&outcomes, NULL));
    return outcomes;
}

TEST(nothing_to_divide_by_is_undefined)
{
    Outcome parts[3];
    Rng rng = {1};
    for (size_t count = 0; count <= 3; count++) {
        Outcomes none_bad = draw(parts, count, 0, 0, 0, &rng);
        Figures figures;
        assert_true(figures_of(&none_bad, 0, &figures, NULL));
        for (Metric m = METRIC_PR_AUC; m <= METRIC_RECALL; m++)
            assert_true(isnan(figures.value.of[m]) && isnan(figures.low.of[m]) && isnan(figures.baseline.of[m]));
        assert_false(figures_beat_chance(&figures, false));
    }
}

TEST(ranking_scores_match_their_definitions_with_ties)
{
    Outcome parts[MOST];
    Rng rng = {2};
    for (size_t count = 2; count <= MOST; count *= 3) {
        size_t defects = count / 5 + 1;
        Outcomes outcomes = draw(parts, count, defects, 1, 0.5, &rng);
        double pairs = 0;
        double precisions = 0;
        double caught = 0;
        for (const Outcome *a = parts; a < parts + count; a++) {
            double above = 0;
            double tied = 0;
            double defects_from_here = 0;
            for (const Outcome *b = parts; a->defect && b < parts + count; b++) {
                pairs += !b->defect * ((a->risk > b->risk) + 0.5 * (a->risk == b->risk));
                above += b->risk > a->risk;
                tied += b->risk == a->risk;
                defects_from_here += b->defect && b->risk >= a->risk;
            }
            precisions += a->defect ? defects_from_here / (above + tied) : 0;
            caught += a->defect ? fmin(fmax((0.1 * count - above) / tied, 0), 1) : 0;
        }
        Scores scores = scores_of(&outcomes, NULL);
        assert_near(scores.of[METRIC_ROC_AUC], pairs / defects / (count - defects), 1e-12);
        assert_near(scores.of[METRIC_PR_AUC], precisions / defects, 1e-12);
        assert_near(scores.of[METRIC_CAUGHT_AT_BUDGET], caught / defects, 1e-12);
    }
}

TEST(a_weight_counts_as_that_many_copies)
{
    Outcome parts[100];
    Outcome copies[300];
    uint8_t weights[100];
    Rng rng = {3};
    Outcomes weighted = draw(parts, 100, 25, 1, 0.3, &rng);
    weighted.has_measurements = true;
    outcomes_mark(&weighted, 2);
    Outcomes copied = weighted;
    copied.parts = copies;
    copied.count = 0;
    for (Outcome *part = parts; part < parts + 100; part++) {
        part->actual = part->baseline_error = (float)rng_normal(&rng);
        part->prediction = part->half_width = (float)rng_uniform(&rng);
        weights[part->unit] = rng_below(&rng, 4);
        for (int c = 0; c < weights[part->unit]; c++)
            copies[copied.count++] = *part;
    }
    for (Metric m = 0; m < METRICS; m++)
        assert_near(scores_of(&weighted, weights).of[m], scores_of(&copied, NULL).of[m], 1e-12);
}

TEST(intervals_cover_the_truth_even_with_few_defects)
{
    enum { TRIALS = 60 };
    Outcome parts[120];
    Rng rng = {4};
    size_t covered = 0;
    size_t false_verdicts = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        Figures figures;
        Outcomes strong = draw(parts, 120, 6, 2, 0, &rng);
        assert_true(figures_of(&strong, trial, &figures, NULL));
        double truth = 0.5 * erfc(-1);
        covered += figures.low.of[METRIC_ROC_AUC] <= truth && truth <= figures.high.of[METRIC_ROC_AUC];
        Outcomes noise = draw(parts, 120, 6, 0, 0, &rng);
        assert_true(figures_of(&noise, trial, &figures, NULL));
        false_verdicts += figures_beat_chance(&figures, false);
    }
    assert_between(covered, 0.93 * TRIALS, TRIALS);
    assert_between(false_verdicts, 0, 2);
}

TEST(parts_of_one_unit_are_one_piece_of_evidence)
{
    Outcome parts[30];
    Outcome repeated[MOST];
    Rng rng = {5};
    draw(parts, 30, 10, 0.6, 0, &rng);
    double widths[2];
    for (int clustered = 0; clustered <= 1; clustered++) {
        for (size_t i = 0; i < MOST; i++) {
            repeated[i] = parts[i / 20];
            repeated[i].unit = clustered ? i / 20 : i;
        }
        Figures figures;
        assert_true(figures_of(&(Outcomes){repeated, MOST, .has_risks = true}, 0, &figures, NULL));
        widths[clustered] = figures.high.of[METRIC_ROC_AUC] - figures.low.of[METRIC_ROC_AUC];
    }
    assert_between(widths[1] / widths[0], 3, 6);
}

TEST(parts_that_predicted_each_other_get_wider_intervals)
{
    Outcome parts[300];
    Outcomes outcomes = draw(parts, 300, 60, 0.3, 0, &(Rng){7});
    Figures apart;
    Figures overlapping;
    assert_true(figures_of(&outcomes, 0, &apart, NULL));
    outcomes.overlap = 1;
    assert_true(figures_of(&outcomes, 0, &overlapping, NULL));
    double area = apart.value.of[METRIC_ROC_AUC];
    assert_near((area - overlapping.low.of[METRIC_ROC_AUC]) / (area - apart.low.of[METRIC_ROC_AUC]), M_SQRT2, 1e-9);
}

TEST(thresholds_follow_their_rules)
{
    Outcome parts[500];
    Rng rng = {6};
    Outcomes outcomes = draw(parts, 500, 50, 1.5, 0, &rng);
    outcomes_mark(&outcomes, threshold_for(&outcomes, (Rule){RULE_BUDGET, 0.17}));
    assert_near(scores_of(&outcomes, NULL).of[METRIC_INSPECTED], 0.17, 1e-12);
    outcomes_mark(&outcomes, threshold_for(&outcomes, (Rule){RULE_BUDGET, 0}));
    assert_near(scores_of(&outcomes, NULL).of[METRIC_INSPECTED], 0, 0);
    outcomes_mark(&outcomes, threshold_for(&outcomes, (Rule){RULE_CATCH, 0.9}));
    assert_near(scores_of(&outcomes, NULL).of[METRIC_RECALL], 0.9, 1e-12);
    assert_near(threshold_for(&outcomes, (Rule){RULE_COST, 0.04}), 0.04, 0);

    double best_f1 = 0;
    for (size_t i = 0; i < 500; i++) {
        outcomes_mark(&outcomes, parts[i].risk);
        best_f1 = fmax(best_f1, scores_of(&outcomes, NULL).of[METRIC_F1]);
    }
    outcomes_mark(&outcomes, threshold_for(&outcomes, (Rule){RULE_BEST_F1, 0}));
    assert_near(scores_of(&outcomes, NULL).of[METRIC_F1], best_f1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_to_divide_by_is_undefined),
        cmocka_unit_test(ranking_scores_match_their_definitions_with_ties),
        cmocka_unit_test(a_weight_counts_as_that_many_copies),
        cmocka_unit_test(intervals_cover_the_truth_even_with_few_defects),
        cmocka_unit_test(parts_of_one_unit_are_one_piece_of_evidence),
        cmocka_unit_test(parts_that_predicted_each_other_get_wider_intervals),
        cmocka_unit_test(thresholds_follow_their_rules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
