#include "model/kernel.h"

/* Machine outputs that scoring keeps at once. */
enum { OUTPUTS_AT_ONCE = 2048 };
G_STATIC_ASSERT((int)MAX_MACHINES <= (int)OUTPUTS_AT_ONCE);

static const char *const KERNEL_NAMES[KERNEL_KINDS] = {"rbf", "linear", "polynomial"};

KernelForm *kernel_form_new(size_t machines, GError **error)
{
    g_autoptr(KernelForm) form = g_new0(KernelForm, 1);
    form->form.class = &kernel_class;
    form->machines = machines;
    form->biases = arena_new(&form->form.arena, double, machines);
    form->votes = machines > 1 ? arena_new(&form->form.arena, double, machines) : NULL;
    return arena_ok(&form->form.arena, error) ? g_steal_pointer(&form) : NULL;
}

Expansion *kernel_form_expand(KernelForm *form, Kernel kernel, const Matrix *x, const uint32_t *rows, size_t count,
                              GError **error)
{
    Arena *arena = &form->form.arena;
    Expansion *expansion = &form->expansions[form->expansion_count++];
    expansion->kernel = kernel;
    expansion->support = basis_new(arena, count, x->columns);
    expansion->weights = arena_new(arena, float, form->machines *basis_padded(count));
    if (!arena_ok(arena, error))
        return NULL;
    basis_fill(&expansion->support, x, rows, count);
    return expansion;
}

static double tally(const KernelForm *form, const double *sums)
{
    if (!form->votes)
        return sums[0] + form->biases[0];
    double total = 0;
    for (size_t m = 0; m < form->machines; m++)
        total += sums[m] + form->biases[m] > 0 ? form->votes[m] : -form->votes[m];
    return total;
}

static void kernel_score(const Form *base, const Matrix *x, double *out)
{
    const KernelForm *form = (const KernelForm *)base;
    double sums[OUTPUTS_AT_ONCE];
    size_t step = OUTPUTS_AT_ONCE / form->machines;
    for (size_t first = 0; first < x->rows; first += step) {
        Matrix rows = matrix_slice(x, first, MIN(first + step, x->rows));
        memset(sums, 0, rows.rows * form->machines * sizeof *sums);
        for (const Expansion *e = form->expansions; e < form->expansions + form->expansion_count; e++)
            SIMD_CALL(kernel_add_sums)(&e->kernel, &rows, &e->support, e->weights, form->machines, sums);
        for (size_t i = 0; i < rows.rows; i++)
            out[first + i] = tally(form, sums + i * form->machines);
    }
}

/* Pieces added one after another lie side by side, so each array is saved without its padding. */
static json_t *pack_runs(Pack *pack, const float *values, size_t runs, size_t length, size_t stride)
{
    size_t start = pack->size;
    for (size_t r = 0; r < runs; r++)
        json_decref(pack_array(pack, values + r * stride, length));
    return json_pack("[I,I]", (json_int_t)start, (json_int_t)(pack->size - start));
}

static json_t *save_expansion(const Expansion *expansion, size_t machines, Pack *pack)
{
    const Kernel *kernel = &expansion->kernel;
    const Matrix *x = &expansion->support.x;
    json_t *support = pack_runs(pack, x->values, x->columns, x->rows, x->stride);
    json_t *weights = pack_runs(pack, expansion->weights, machines, x->rows, basis_padded(x->rows));
    return json_pack("{s:s, s:i, s:f, s:o, s:o}", "kernel", KERNEL_NAMES[kernel->kind], "degree", kernel->degree,
                     "gamma", kernel->gamma, "support", support, "weights", weights);
}

static json_t *kernel_save(const Form *base, Pack *pack)
{
    const KernelForm *form = (const KernelForm *)base;
    json_t *expansions = json_array();
    for (size_t e = 0; e < form->expansion_count; e++)
        json_array_append_new(expansions, save_expansion(&form->expansions[e], form->machines, pack));
    json_t *biases = pack_array(pack, form->biases, form->machines);
    json_t *votes = pack_array(pack, form->votes, form->votes ? form->machines : 0);
    return json_pack("{s:o, s:o, s:o}", "expansions", expansions, "biases", biases, "votes", votes);
}

static bool load_kernel(const json_t *saved, Kernel *kernel)
{
    const char *name = NULL;
    if (json_unpack((json_t *)saved, "{s:s, s:i, s:F}", "kernel", &name, "degree", &kernel->degree, "gamma",
                    &kernel->gamma))
        return false;
    kernel->kind = 0;
    while (kernel->kind < KERNEL_KINDS && !g_str_equal(name, KERNEL_NAMES[kernel->kind]))
        kernel->kind++;
    return kernel->kind < KERNEL_KINDS && kernel->degree >= 1 && kernel->degree <= KERNEL_MAX_DEGREE &&
           kernel->gamma >= KERNEL_MIN_GAMMA && kernel->gamma <= KERNEL_MAX_GAMMA;
}

static Expansion *load_expansion(KernelForm *form, const json_t *saved, const Pack *pack, size_t inputs, GError **error)
{
    g_auto(Arena) arena = {0};
    size_t cells = 0;
    size_t weight_count = 0;
    float *support = unpack_array(pack, json_object_get(saved, "support"), float, &cells, &arena, error);
    if (!support)
        return NULL;
    const float *weights = unpack_array(pack, json_object_get(saved, "weights"), float, &weight_count, &arena, error);
    if (!weights)
        return NULL;

    Kernel kernel;
    size_t count = weight_count / form->machines;
    if (!load_kernel(saved, &kernel) || count * form->machines != weight_count || count * inputs != cells)
        return DAMAGED(error, "kernel expansion");
    Expansion *expansion =
        kernel_form_expand(form, kernel, &(Matrix){count, inputs, count, support, NULL}, NULL, count, error);
    for (size_t m = 0; expansion && m < form->machines; m++)
        memcpy(expansion_weights(expansion, m), weights + m * count, count * sizeof *weights);
    return expansion;
}

static Form *kernel_load(const json_t *saved, const Pack *pack, size_t inputs, GError **error)
{
    g_autoptr(KernelForm) form = g_new0(KernelForm, 1);
    form->form.class = &kernel_class;
    Arena *arena = &form->form.arena;
    form->biases = unpack_array(pack, json_object_get(saved, "biases"), double, &form->machines, arena, error);
    if (!form->biases)
        return NULL;
    size_t vote_count = 0;
    double *votes = unpack_array(pack, json_object_get(saved, "votes"), double, &vote_count, arena, error);
    if (!votes)
        return NULL;
    form->votes = vote_count ? votes : NULL;

    const json_t *expansions = json_object_get(saved, "expansions");
    size_t count = json_array_size(expansions);
    if (form->machines != MAX(vote_count, 1) || form->machines > MAX_MACHINES || count < 1 || count > MAX_EXPANSIONS)
        return DAMAGED(error, "kernel model");
    for (size_t e = 0; e < count; e++)
        if (!load_expansion(form, json_array_get(expansions, e), pack, inputs, error))
            return NULL;
    return (Form *)g_steal_pointer(&form);
}

const FormClass kernel_class = {"kernel", kernel_score, kernel_save, kernel_load};
