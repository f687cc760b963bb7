#ifndef LAPS_H
#define LAPS_H

struct race {
    int lanes;
    unsigned *laps;
};

struct race *race_new(int lanes);
void race_cross(struct race *race, int lane);
void race_free(struct race *race);

#endif
