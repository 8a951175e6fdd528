#include "model/surface.h"

void product_add(Product product, double weight, const Matrix *x, double *restrict out)
{
    const float *a = matrix_column(x, product.a.input);
    const float *b = matrix_column(x, product.b.input);
    for (size_t i = 0; i < x->rows; i++)
        out[i] += weight * (factor_value(product.a, a[i]) * factor_value(product.b, b[i]));
}

static void surface_score(const Form *form, const Matrix *x, double *out)
{
    const SurfaceForm *surface = (const SurfaceForm *)form;
    memset(out, 0, x->rows * sizeof *out);
    for (size_t t = 0; t < surface->count; t++)
        product_add(surface->terms[t], surface->weights[t], x, out);
}

static SurfaceForm *empty_surface(void)
{
    return g_memdup2(&(SurfaceForm){.form.class = &surface_class}, sizeof(SurfaceForm));
}

Form *surface_new(const Product *terms, const double *weights, size_t count, GError **error)
{
    SurfaceForm *surface = empty_surface();
    g_autoptr(Form) form = &surface->form;
    surface->count = count;
    surface->terms = arena_copy(&form->arena, terms, count);
    surface->weights = arena_copy(&form->arena, weights, count);
    return arena_ok(&form->arena, error) ? g_steal_pointer(&form) : NULL;
}

static json_t *surface_save(const Form *form, Pack *pack)
{
    const SurfaceForm *surface = (const SurfaceForm *)form;
    json_t *terms = pack_array(pack, surface->terms, surface->count);
    return json_pack("{s:o, s:o}", "terms", terms, "weights", pack_array(pack, surface->weights, surface->count));
}

static Form *surface_load(const json_t *saved, const Pack *pack, size_t inputs, GError **error)
{
    SurfaceForm *surface = empty_surface();
    g_autoptr(Form) form = &surface->form;
    surface->terms = unpack_array(pack, json_object_get(saved, "terms"), Product, &surface->count, &form->arena, error);
    if (!surface->terms)
        return NULL;
    size_t weight_count = 0;
    surface->weights =
        unpack_array(pack, json_object_get(saved, "weights"), double, &weight_count, &form->arena, error);
    if (!surface->weights)
        return NULL;
    bool whole = weight_count == surface->count;
    for (size_t t = 0; t < surface->count; t++)
        whole = whole && surface->terms[t].a.input < inputs && surface->terms[t].b.input < inputs;
    return whole ? g_steal_pointer(&form) : DAMAGED(error, "response surface");
}

const FormClass surface_class = {"surface", surface_score, surface_save, surface_load};
