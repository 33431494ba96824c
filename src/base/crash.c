#include "base/crash.h"

void crash_point(const char *name)
{
    (void)name;
}

void crash_point_for(const char *name, const char *subject)
{
    (void)name, (void)subject;
}
