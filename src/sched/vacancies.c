#include "sched/vacancies.h"

struct vacancy vacancy_of_pool(const struct pool *spare, const struct pool *whole)
{
    int cpus = bitmap_count(&spare->cpus);
    struct vacancy vacancy = {cpus < bitmap_count(&whole->cpus) ? cpus : VACANCY_ALL,
                              bitmap_count(&spare->gpus) * GPU_PARTS,
                              spare->mem_mib < whole->mem_mib ? spare->mem_mib : VACANCY_ALL};

    vec_each (parts, &spare->parts)
        vacancy.gpu_parts += *parts;
    return vacancy;
}

struct vacancy vacancy_for_need(const struct need *need)
{
    int64_t cpus = MIN(need->cpus, BITMAP_LIMIT);
    int64_t gpus = MIN(gpu_asks_total(need->gpus), BITMAP_LIMIT) * MIN(need->gpu_factor, GPUS_MAX);
    int64_t mem_mib = MIN(need->mem_per_cpu_mib, MEM_MAX_MIB) * cpus ?: need->mem_mib;

    return (struct vacancy){
        cpus, MIN(gpus, BITMAP_LIMIT) * GPU_PARTS ?: need->share.count && need->gpu_factor,
        mem_mib == MEM_ALL ? VACANCY_ALL : mem_mib};
}

bool vacancy_covers(struct vacancy vacancy, struct vacancy least)
{
    return vacancy.cpus >= least.cpus && vacancy.gpu_parts >= least.gpu_parts &&
           vacancy.mem_mib >= least.mem_mib;
}

/* The root is item 1, those below item N are 2N and 2N + 1, and the row is the second half. */
void vacancies_reset(struct vacancies *row, size_t length)
{
    size_t half = 1;

    while (half < length)
        half *= 2;
    vec_free(row);
    while (row->count < 2 * half)
        vec_push(row);
}

void vacancies_set(struct vacancies *row, size_t index, struct vacancy vacancy)
{
    for (size_t at = row->count / 2 + index; at; at /= 2) {
        const struct vacancy *other = &row->items[at ^ 1];

        row->items[at] = vacancy;
        vacancy = (struct vacancy){MAX(vacancy.cpus, other->cpus),
                                   MAX(vacancy.gpu_parts, other->gpu_parts),
                                   MAX(vacancy.mem_mib, other->mem_mib)};
    }
}

size_t vacancies_next(const struct vacancies *row, size_t from, struct vacancy least)
{
    size_t half = row->count / 2;

    for (size_t at = half + from; from < half;) {
        if (vacancy_covers(row->items[at], least)) {
            if (at >= half)
                return at - half;
            at *= 2;
            continue;
        }
        /* On to the largest subtree that starts where this one ends. */
        at++;
        at >>= __builtin_ctzl(at);
        if (at == 1)
            break;
    }
    return SIZE_MAX;
}

void vacancies_done(struct vacancies *row)
{
    vec_free(row);
}
