#include <stddef.h>
#include <stdint.h>

uint8_t frame_crc(const uint8_t *bytes, size_t count);
