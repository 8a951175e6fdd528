/* Discrete AdaBoost (Freund and Schapire, 1997) over the SVM or the mu-SVM, as in Zhou et al. (2017). Rows are
 * re-weighted and never resampled, so each round's solver starts from the last round's solution. */
#include "learn/svm.h"

#include "numeric/logistic.h"

/* One half, less the rounding of float32 weights: a machine that repeats the last one errs on exactly half. */
static const double CHANCE = 0.5 - 1e-6;

/* Stands in for the error of a machine that makes none. */
static const double LEAST_ERROR = 1e-10;

/* Marks the rows that the machine gets wrong by a negative margin, and the others by a positive one. */
static bool judge(const Svm *svm, const SvmSolution *solution, double *margins, GError **error)
{
    g_autoptr(Form) machine = simplest_form(svm_form(svm, solution, 1, error), error);
    if (!machine)
        return false;
    form_score(machine, &svm->rows->x, margins);
    for (size_t i = 0; i < svm->rows->x.rows; i++)
        margins[i] = (margins[i] > 0 ? 1 : -1) * signed_target(svm->rows, i);
    return true;
}

static double weighted_error(const Samples *rows, const double *margins)
{
    double wrong = 0;
    double total = 0;
    for (size_t i = 0; i < rows->x.rows; i++) {
        wrong += margins[i] < 0 ? rows->weight[i] : 0;
        total += rows->weight[i];
    }
    return wrong / total;
}

/* Multiplying by exp(-vote x margin) and restoring the total leaves half of it on the wrong rows. */
static void reweigh(const Samples *rows, const double *margins, double missed)
{
    for (size_t i = 0; i < rows->x.rows; i++)
        rows->weight[i] /= 2 * (margins[i] < 0 ? missed : 1 - missed);
}

static Form *elect(const Svm *svm, const SvmSolution *solutions, const double *votes, size_t count, GError **error)
{
    if (count < 2) {
        notes_add(svm->notes, "boosting ended after one round, so boosted-svm is a single SVM");
        return simplest_form(svm_form(svm, solutions, 1, error), error);
    }
    double total = 0;
    for (size_t m = 0; m < count; m++)
        total += votes[m];
    KernelForm *form = svm_form(svm, solutions, count, error);
    for (size_t m = 0; form && m < count; m++)
        form->votes[m] = votes[m] / total;
    return (Form *)form;
}

static Form *fit_boosted_svm(const Fit *fit, GError **error)
{
    g_auto(Svm) svm = {0};
    if (!svm_open(&svm, fit, error))
        return NULL;
    size_t rounds = svm.params->rounds;
    g_auto(Arena) arena = {0};
    SvmSolution *solutions = arena_new(&arena, SvmSolution, rounds);
    double *votes = arena_new(&arena, double, rounds);
    double *margins = arena_new(&arena, double, svm.rows->x.rows);
    if (!arena_ok(&arena, error))
        return NULL;

    size_t count = 0;
    while (count < rounds) {
        if (!svm_solve(&svm, &arena, &solutions[count], error) || !judge(&svm, &solutions[count], margins, error))
            return NULL;
        double missed = weighted_error(svm.rows, margins);
        if (!(missed < CHANCE))
            break;
        votes[count++] = -logit(MAX(missed, LEAST_ERROR)) / 2;
        if (missed == 0)
            break;
        reweigh(svm.rows, margins, missed);
    }
    return elect(&svm, solutions, votes, count, error);
}

static const ParamSpec boosted_svm_params[] = {
    PARAM_INT(SvmParams, rounds, 1, MAX_MACHINES, "20", "Most rounds of boosting"),
    SVM_PARAMS,
    {0},
};

const Learner boosted_svm_learner = {
    .method = {"boosted-svm", "AdaBoost over support vector machines", boosted_svm_params, sizeof(SvmParams), NULL},
    .classifies = true,
    .coding = CODING_STANDARD,
    .output = OUTPUT_DECISION,
    .fit = fit_boosted_svm,
};
