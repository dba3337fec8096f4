// Counts the points near each query by walking a bounding volume hierarchy with a private stack.
typedef struct {
  float minX, minY, maxX, maxY;
  int left, right;  // Children, or -1 in a leaf.
  int first, count;
} Node;

kernel void count_near(global const Node* nodes, global const float2* points,
                       global const float2* queries, float radius, global int* counts) {
  int id = get_global_id(0);
  float2 q = queries[id];
  int stack[32];
  int top = 0;
  int found = 0;

  stack[top++] = 0;
  while (top > 0) {
    Node node = nodes[stack[--top]];
    float dx = q.x - clamp(q.x, node.minX, node.maxX);
    float dy = q.y - clamp(q.y, node.minY, node.maxY);
    if (dx * dx + dy * dy > radius * radius) continue;

    if (node.left >= 0) {
      stack[top++] = node.right;
      stack[top++] = node.left;
    } else {
      for (int i = 0; i < node.count; i++) {
        float2 d = points[node.first + i] - q;
        if (d.x * d.x + d.y * d.y <= radius * radius) found++;
      }
    }
  }
  counts[id] = found;
}
