#include "model/form.h"

#include "base/tasks.h"

typedef struct {
    const Form *form;
    const Matrix *x;
    double *out;
} Scoring;

static void score_block(void *context, size_t begin, size_t end)
{
    const Scoring *scoring = context;
    Matrix block = matrix_slice(scoring->x, begin, end);
    scoring->form->class->score(scoring->form, &block, scoring->out + begin);
}

void form_score(const Form *form, const Matrix *x, double *out)
{
    tasks_run_blocks(x->rows, SCORING_BLOCK, score_block, &(Scoring){form, x, out});
}
