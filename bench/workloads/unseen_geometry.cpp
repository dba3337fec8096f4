// Held-out kernels in space: rays, polygons, particles and shapes in images.
#include <array>
#include <bit>
#include <cmath>
#include <complex>
#include <limits>
#include <numbers>

#include "harness/workload.h"
#include "workloads/inputs.h"

namespace heddle::bench {
namespace {

const Benchmark kVoxelRays("unseen", "voxel_rays", [](Workload& work) {
  const int side = work.size(96, 24);
  const int width = work.size(128, 32);
  const std::array eye{side / 2, side / 2, 0};
  // Hills, with specks in the air above them.
  const auto voxels = work.input<std::uint8_t>(side * side * side, [&](int i) {
    const int x = i % side;
    const int y = i / side % side;
    const int z = i / side / side;
    const double ground = side * (0.25 + 0.15 * std::sin(0.2 * x) * std::cos(0.13 * z));
    return y < ground || (z > 8 && work.draw(0, 1) < 0.003);
  });
  const auto hits = work.output<int>(width * width);

  work.launch("cast", {width, width}, {8, 8}, voxels, side, eye[0], eye[1], eye[2], hits);
  work.expect(hits, 0, [&](int i) {
    const std::array direction{i % width * 2 + 1 - width, i / width * 2 + 1 - width, width};
    const auto delta = [&](int axis) { return (1 << 20) / std::abs(direction[axis]); };
    std::array next{delta(0) / 2, delta(1) / 2, delta(2) / 2};
    for (auto cell = eye; std::ranges::min(cell) >= 0 && std::ranges::max(cell) < side;) {
      const int index = (cell[2] * side + cell[1]) * side + cell[0];
      if (voxels[index] != 0) return index;
      const int axis = static_cast<int>(std::ranges::min_element(next) - next.begin());
      cell[axis] += direction[axis] < 0 ? -1 : 1;
      next[axis] += delta(axis);
    }
    return -1;
  });
});

// Whole coordinates keep the products exact.
const Benchmark kPointInPolygon("unseen", "point_in_polygon", [](Workload& work) {
  constexpr int kPolygons = 64;
  const int count = work.size(1 << 16, 1 << 9);
  const auto points = work.input<float>(2 * count, [&](int) { return drawInt(work, 0, 2000); });
  std::vector<float> boxes;
  std::vector<float> vertices;
  const auto firstVertex = work.input<int>(kPolygons + 1, [](int) { return 0; });
  for (int polygon = 0; polygon < kPolygons; ++polygon) {
    const float x = drawInt(work, 0, 2000);
    const float y = drawInt(work, 0, 2000);
    const int corners = drawInt(work, 5, 60);
    boxes.insert(boxes.end(), {x - 180, y - 180, x + 180, y + 180});
    for (int i = 0; i < corners; ++i) {
      const auto offset = std::polar(work.draw(90, 180), 2 * std::numbers::pi * i / corners);
      vertices.push_back(x + std::round(offset.real()));
      vertices.push_back(y + std::round(offset.imag()));
    }
    firstVertex[polygon + 1] = firstVertex[polygon] + corners;
  }
  const auto boxArray = upload(work, boxes);
  const auto owners = work.output<int>(count);

  work.launch("locate", {count}, {128}, points, boxArray, firstVertex, upload(work, vertices),
              kPolygons, owners);
  work.expect(owners, 0, [&](int point) {
    const auto relative = [&](int vertex) {
      return std::pair(vertices[2 * vertex] - points[2 * point],
                       vertices[2 * vertex + 1] - points[2 * point + 1]);
    };
    for (int polygon = 0; polygon < kPolygons; ++polygon) {
      const int first = firstVertex[polygon];
      const int end = firstVertex[polygon + 1];
      bool inside = false;
      for (int from = end - 1, to = first; to < end; from = to++) {
        const auto [ax, ay] = relative(from);
        const auto [bx, by] = relative(to);
        if ((ay > 0) != (by > 0) && (ax * by > bx * ay) == (by > ay)) inside = !inside;
      }
      if (inside) return polygon;
    }
    return -1;
  });
});

const Benchmark kPolygonClip("unseen", "polygon_clip", [](Workload& work) {
  constexpr int kPlanes = 6;
  const int count = work.size(1 << 16, 1 << 9);
  const auto triangles = work.random<float>(6 * count, -2, 2);
  // A hexagon, as the normals and distances of its sides.
  const auto planes = work.input<float>(4 * kPlanes, [](int i) {
    const int plane = i / 4;
    const double angle = 2 * std::numbers::pi * plane / kPlanes;
    return std::array{std::cos(angle), std::sin(angle), 1.0, 0.0}[i % 4];
  });
  const auto areas = work.output<float>(count);

  work.launch("clipped_area", {count}, {64}, triangles, planes, kPlanes, areas);
  work.expect(areas, 2e-5, [&](int id) {
    using Point = std::complex<double>;
    std::vector<Point> polygon;
    for (int i = 6 * id; i < 6 * id + 6; i += 2) {
      polygon.emplace_back(triangles[i], triangles[i + 1]);
    }
    const auto after = [&](std::size_t i) { return polygon[(i + 1) % polygon.size()]; };
    for (int plane = 0; plane < kPlanes; ++plane) {
      const auto depth = [&](Point p) {
        return p.real() * planes[4 * plane] + p.imag() * planes[4 * plane + 1] + 1;
      };
      std::vector<Point> kept;
      for (std::size_t i = 0; i < polygon.size(); ++i) {
        const Point a = polygon[i];
        const Point b = after(i);
        if (depth(a) >= 0) kept.push_back(a);
        if ((depth(a) >= 0) != (depth(b) >= 0)) {
          kept.push_back(a + (b - a) * depth(a) / (depth(a) - depth(b)));
        }
      }
      polygon = kept;
    }
    const auto cross = [&](int i) { return (std::conj(polygon[i]) * after(i)).imag(); };
    return std::abs(sumOf(static_cast<int>(polygon.size()), cross)) / 2;
  });
});

const Benchmark kParticleCells("unseen", "particle_cells", [](Workload& work) {
  struct Particle {
    float x, y, z, mass;
  };
  const int side = work.size(20, 5);
  std::vector<Particle> particles;
  std::vector<int> cellStart{0};
  const auto within = [&](int cell) { return static_cast<float>(cell + work.draw(0, 0.999)); };
  for (int cell = 0; cell < side * side * side; ++cell) {
    for (int left = drawInt(work, 0, 9); left > 0; --left) {
      particles.push_back(
          {within(cell % side), within(cell / side % side), within(cell / side / side), within(1)});
    }
    cellStart.push_back(static_cast<int>(particles.size()));
  }
  const int count = cellStart.back();
  const auto in = upload(work, particles);
  const auto densities = work.output<float>(count);

  work.launch("density", {roundUp(count, 128)}, {128}, in, count, upload(work, cellStart), side,
              densities);
  work.expect(densities, 1e-5, [&](int i) {
    // All the particles of three layers of cells.
    const Particle p = particles[i];
    const int layer = static_cast<int>(p.z);
    const int first = cellStart[std::max(layer - 1, 0) * side * side];
    const int end = cellStart[std::min(layer + 2, side) * side * side];
    return sumOf(end - first, [&](int j) {
      const Particle q = particles[first + j];
      const auto square = [](double d) { return d * d; };
      const double w = 1 - square(q.x - p.x) - square(q.y - p.y) - square(q.z - p.z);
      return w > 0 ? q.mass * w * w * w : 0;
    });
  });
});

// The bits of `ring` are a pixel's neighbours, clockwise from north.
bool isRemovable(std::uint8_t ring, int pass) {
  const auto has = [&](unsigned bits) { return (ring & bits) == bits; };
  const bool held = pass == 0 ? has(0x15) || has(0x54) : has(0x45) || has(0x51);
  const int changes = std::popcount<unsigned>(ring ^ std::rotr(ring, 1));
  return std::popcount(ring) >= 2 && std::popcount(ring) <= 6 && changes == 2 && !held;
}

const Benchmark kThinning("unseen", "thinning", [](Workload& work) {
  const int side = work.size(768, 48);
  auto image = work.input<std::uint8_t>(side * side, [&](int i) {
    const int x = i % side;
    const int y = i / side;
    return std::sin(0.3 * x + 3 * std::sin(0.07 * y)) + std::sin(0.2 * y) > work.draw(0.3, 0.6);
  });
  std::vector<std::uint8_t> expected(image.begin(), image.end());
  const std::array scratch{work.output<std::uint8_t>(side * side),
                           work.output<std::uint8_t>(side * side)};
  const std::array offsets{-side, 1 - side, 1, side + 1, side, side - 1, -1, -side - 1};

  for (int pass = 0; pass < 6; ++pass) {
    work.launch("thin", {side, side}, {16, 16}, image, scratch[pass % 2], side, pass % 2);
    image = scratch[pass % 2];

    const auto old = expected;
    for (int at = side; at < side * (side - 1); ++at) {
      if (at % side == 0 || at % side == side - 1) continue;
      std::uint8_t ring = 0;
      for (int i = 0; i < 8; ++i) {
        ring |= old[at + offsets[i]] << i;
      }
      if (isRemovable(ring, pass % 2)) expected[at] = 0;
    }
  }
  work.expect(image, 0, [&](int i) { return expected[i]; });
});

const Benchmark kJumpFlood("unseen", "jump_flood", [](Workload& work) {
  const int side = work.size(384, 48);
  const int siteCount = work.size(300, 10);
  const auto sites = work.random<int>(2 * siteCount, 0, side);
  std::vector<int> expected(side * side, -1);
  for (int site = 0; site < siteCount; ++site) {
    expected[sites[2 * site + 1] * side + sites[2 * site]] = site;
  }
  auto nearest = upload(work, expected);
  const std::array scratch{work.output<int>(side * side), work.output<int>(side * side)};

  for (int pass = 0, jump = 32; jump > 0; ++pass, jump /= 2) {
    work.launch("flood", {side, side}, {16, 16}, nearest, scratch[pass % 2], sites, side, jump);
    nearest = scratch[pass % 2];

    const auto old = expected;
    for (int at = 0; at < side * side; ++at) {
      int best = std::numeric_limits<int>::max();
      for (int tap = 0; tap < 9; ++tap) {
        const int x = at % side + (tap % 3 - 1) * jump;
        const int y = at / side + (tap / 3 - 1) * jump;
        if (std::min(x, y) < 0 || std::max(x, y) >= side || old[y * side + x] < 0) continue;
        const int site = old[y * side + x];
        const int dx = sites[2 * site] - at % side;
        const int dy = sites[2 * site + 1] - at / side;
        if (dx * dx + dy * dy >= best) continue;
        best = dx * dx + dy * dy;
        expected[at] = site;
      }
    }
  }
  work.expect(nearest, 0, [&](int i) { return expected[i]; });
});

}  // namespace
}  // namespace heddle::bench
