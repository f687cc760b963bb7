#include "frame.h"

uint8_t frame_crc(const uint8_t *bytes, size_t count)
{
    uint8_t crc = 0xff;
    while (count--) {
        crc ^= *bytes++;
        for (int bit = 0; bit < 8; bit++)
            crc = crc & 0x80 ? (crc << 1) ^ 0x31 : crc << 1;
    }
    return crc;
}
