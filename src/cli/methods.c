#include "cli/command.h"
#include "report/reference.h"

static bool run(Invocation *call, GError **error)
{
    json_auto_t *reference = reference_of_methods(call->operands[0], error);
    return reference && command_print(call, reference, page_methods, error);
}

const Command methods_command = {
    .name = "methods",
    .operands = "[NAME]",
    .summary = "List the resamplers, selectors and learners, with their parameters",
    .most_operands = 1,
    .run = run,
};
