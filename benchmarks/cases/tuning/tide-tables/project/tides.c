#include <stdio.h>

int main(void)
{
    puts("tides " VERSION);
    return 0;
}
