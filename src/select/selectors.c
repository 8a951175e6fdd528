#include "select/selector.h"

const Method *const selectors[] = {
    NULL,
};
