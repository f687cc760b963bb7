#include <assert.h>
#include <stdio.h>

#include "laps.h"

int main(void)
{
    struct race *race = race_new(8);
    assert(race);
    race_cross(race, 3);
    race_cross(race, 5);
    race_cross(race, 3);
    assert(race->laps[3] == 2);
    race_free(race);
    puts("ok");
    return 0;
}
