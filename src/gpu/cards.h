/* The health rules' memory of which cards there are. It only fills gaps in what is found. */
#pragma once

#include "gpu/health.h"

/* Notes what `found` describes, and forgets the cards that others have replaced. */
void cards_learn(struct health *health, const struct gpu_list *found);
/* Puts the card's devices in place of whatever trace of it the survey has, if it has no better. */
void card_restore(struct card *card, struct gpu_survey *survey, int64_t now_ms);

/* The card's own stretch of a list. It owns nothing. */
struct gpu_list card_devices_in(const struct card *card, const struct gpu_list *gpus);
