#include "frame.h"

int main(void)
{
    const uint8_t reading[] = {0xbe, 0xef};
    return frame_crc(reading, sizeof reading) != 0x92;
}
