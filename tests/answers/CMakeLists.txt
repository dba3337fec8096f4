file(GLOB sources CONFIGURE_DEPENDS *.cpp)
heddle_add_test(answers SOURCES ${sources} EACH_CPU SPECIALIZED)
target_link_libraries(test-answers PRIVATE GTest::gmock)

heddle_add_run(answers-specialized-avx2 test-answers HEDDLE_SPECIALIZE=eager HEDDLE_CPU=avx2)
heddle_add_run(answers-specialized-avx512 test-answers HEDDLE_SPECIALIZE=eager HEDDLE_STRESS=widest)
heddle_add_run(answers-rivals test-answers HEDDLE_SPECIALIZE=rival)
