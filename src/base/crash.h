/*
 * Named places at which tests/crash kills a process. Here they do nothing: only the tests' own
 * copies of the programs link tests/crash/crash.c in place of crash.c.
 */
#pragma once

/* `name` is a literal, "PROGRAM/PLACE", since the tests find the points in the source. */
void crash_point(const char *name);
/* One place that makes a point of each `subject`, such as each type of message. */
void crash_point_for(const char *name, const char *subject);
