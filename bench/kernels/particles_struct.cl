typedef struct {
  float x, y, z;
  float vx, vy, vz;
  float mass;
} Particle;

kernel void advance(global const Particle* in, global Particle* out, float dt, int n) {
  int i = get_global_id(0);
  if (i >= n) return;

  Particle p = in[i];
  float drag = 1.0f - 0.1f * dt / p.mass;
  p.vx *= drag;
  p.vy = p.vy * drag - 9.81f * dt;
  p.vz *= drag;
  if (p.y < 0.0f) p.vy = 0.8f * fabs(p.vy);

  p.x += p.vx * dt;
  p.y += p.vy * dt;
  p.z += p.vz * dt;
  out[i] = p;
}
