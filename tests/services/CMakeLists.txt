heddle_add_test(services SOURCES enqueue_test.cpp pipe_test.cpp printf_test.cpp waiting_test.cpp
  waiting_groups_test.cpp EACH_CPU EACH_ORIGIN SPECIALIZED TWO_DEVICES TWO_GPUS)
target_link_libraries(test-services PRIVATE GTest::gmock)
