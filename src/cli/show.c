#include "cli/command.h"
#include "model/model_file.h"
#include "report/summary.h"

static bool run(Invocation *call, GError **error)
{
    g_autoptr(Model) model = model_load(call->operands[0], error);
    return model && command_print(call, model->about, page_model, error);
}

const Command show_command = {
    .name = "show",
    .operands = "MODEL",
    .summary = "Show a model's figures, columns, members and recipe",
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};
