#include "laps.h"

#include <stdlib.h>

struct race *race_new(int lanes)
{
    struct race *race = malloc(sizeof *race);
    if (!race)
        return NULL;
    race->lanes = lanes;
    race->laps = malloc(lanes * sizeof *race->laps);
    if (!race->laps) {
        free(race);
        return NULL;
    }
    return race;
}

void race_cross(struct race *race, int lane)
{
    if (lane >= 0 && lane < race->lanes)
        race->laps[lane]++;
}

void race_free(struct race *race)
{
    free(race->laps);
    free(race);
}
