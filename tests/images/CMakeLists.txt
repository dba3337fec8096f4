heddle_add_test(image-commands SOURCES commands_test.cpp TWO_GPUS)
heddle_add_test(image-kernels SOURCES formats_test.cpp sampling_test.cpp
  EACH_CPU EACH_ORIGIN SPECIALIZED TWO_GPUS)
