kernel void number(global int* results, int first) {
  results[first + get_global_id(0)] = first + get_global_id(0);
}
