/* Encodes a noisy gradient as a PNG and decodes it again. */
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include "stb/stb_image.h"
#include "stb/stb_image_write.h"

int main(void) {
  enum { side = 640, channels = 3, bytes = side * side * channels };
  unsigned char* pixels = malloc(bytes);
  unsigned noise = 1;
  for (int i = 0; i < bytes; ++i) {
    noise = (noise * 1103515245) + 12345;
    pixels[i] = ((i / channels % side + i / channels / side) / 4) + (noise >> 29);
  }
  int size = 0;
  int width = 0;
  int height = 0;
  unsigned char* png = stbi_write_png_to_mem(pixels, 0, side, side, channels, &size);
  unsigned char* decoded = stbi_load_from_memory(png, size, &width, &height, NULL, channels);
  return memcmp(pixels, decoded, bytes) != 0;
}
