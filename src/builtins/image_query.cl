// An image's sizes and format. Overloads that OpenCL C lacks, such as the depth of a 1D image, are
// never declared to a program.
#include "image.h"

#define DEFINE_QUERY(Result, name, Type, value)  \
  BUILTIN Result get_image_##name(Type handle) { \
    const Image image = DESCRIBE(handle);        \
    return value;                                \
  }

#define DEFINE_QUERIES(Type, kind, Integers, Reals)           \
  DEFINE_QUERY(int, width, Type, image->size[0])              \
  DEFINE_QUERY(int, height, Type, image->size[1])             \
  DEFINE_QUERY(int, depth, Type, image->size[2])              \
  DEFINE_QUERY(size_t, array_size, Type, image->size[2])      \
  DEFINE_QUERY(int, channel_order, Type, image->format.order) \
  DEFINE_QUERY(int, channel_data_type, Type, image->format.dataType)
FOR_ACCESSES(FOR_IMAGES, DEFINE_QUERIES)

#define DEFINE_PLANE(Type) DEFINE_QUERY(int2, dim, Type, ((int2)(image->size[0], image->size[1])))
#define DEFINE_DIMENSIONS(access)            \
  DEFINE_PLANE(access image2d_t)             \
  DEFINE_PLANE(access image2d_array_t)       \
  DEFINE_PLANE(access image2d_depth_t)       \
  DEFINE_PLANE(access image2d_array_depth_t) \
  DEFINE_QUERY(int4, dim, access image3d_t,  \
               ((int4)(image->size[0], image->size[1], image->size[2], 0)))
DEFINE_DIMENSIONS(read_only)
DEFINE_DIMENSIONS(write_only)
DEFINE_DIMENSIONS(read_write)
