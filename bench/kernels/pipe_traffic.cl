kernel void produce(write_only pipe int out) {
  int packet = get_global_id(0);
  write_pipe(out, &packet);
}

kernel void consume(read_only pipe int in, global int* results) {
  int packet = -1;
  read_pipe(in, &packet);
  results[get_global_id(0)] = packet;
}

kernel void produce_reserved(write_only pipe int out) {
  int packet = get_global_id(0);
  reserve_id_t reservation = work_group_reserve_write_pipe(out, get_local_size(0));
  if (!is_valid_reserve_id(reservation)) return;
  write_pipe(out, reservation, get_local_id(0), &packet);
  work_group_commit_write_pipe(out, reservation);
}

kernel void consume_reserved(read_only pipe int in, global int* results) {
  int packet = -1;
  reserve_id_t reservation = work_group_reserve_read_pipe(in, get_local_size(0));
  if (!is_valid_reserve_id(reservation)) return;
  read_pipe(in, reservation, get_local_id(0), &packet);
  work_group_commit_read_pipe(in, reservation);
  results[get_global_id(0)] = packet;
}
