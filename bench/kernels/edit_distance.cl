#define MAX_LENGTH 32

// Levenshtein's distance from one query to each word of a dictionary.
kernel void compare(global const char* words, global const uchar* lengths, constant char* query,
                    int queryLength, global int* distances) {
  int id = get_global_id(0);
  global const char* word = words + id * MAX_LENGTH;

  int row[MAX_LENGTH + 1];
  for (int j = 0; j <= queryLength; j++) {
    row[j] = j;
  }

  for (int i = 0; i < lengths[id]; i++) {
    int diagonal = row[0];
    row[0] = i + 1;
    for (int j = 1; j <= queryLength; j++) {
      int replaced = diagonal + (word[i] != query[j - 1]);
      diagonal = row[j];
      row[j] = min(replaced, min(row[j], row[j - 1]) + 1);
    }
  }
  distances[id] = row[queryLength];
}
