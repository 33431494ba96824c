/*
 * Finding the next node that may have room, without looking at those that are full. It only rules
 * nodes out: whether a need can be met is for place_check() to say.
 */
#pragma once

#include "sched/need.h"
#include "sched/pool.h"

/* All that a node has, however much that is. */
#define VACANCY_ALL INT64_MAX

struct vacancy {
    int64_t cpus;
    int64_t gpu_parts;
    int64_t mem_mib;
};

struct vacancy vacancy_of_pool(const struct pool *spare, const struct pool *whole);
/* No node with less can meet the need. */
struct vacancy vacancy_for_need(const struct need *need);
bool vacancy_covers(struct vacancy vacancy, struct vacancy least);

/* A row of them, under a binary tree in which each has the most of the two below it. */
struct vacancies {
    VEC_OF(struct vacancy);
};

/* Makes it a row of at least so many, all empty. */
void vacancies_reset(struct vacancies *row, size_t length);
void vacancies_set(struct vacancies *row, size_t index, struct vacancy vacancy);
/* The first index from `from` on that has at least that much, or SIZE_MAX. */
size_t vacancies_next(const struct vacancies *row, size_t from, struct vacancy least);
void vacancies_done(struct vacancies *row);
