#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// Kilometres on the Earth from each point to one place. Angles are in degrees.
kernel void haversine(global const double* latitudes, global const double* longitudes,
                      global double* kilometres, double latitude, double longitude) {
  size_t i = get_global_id(0);
  double north = sin(radians(latitudes[i] - latitude) / 2);
  double east = sin(radians(longitudes[i] - longitude) / 2);
  double a = north * north + cos(radians(latitudes[i])) * cos(radians(latitude)) * east * east;
  kilometres[i] = 2 * 6371.0 * atan2(sqrt(a), sqrt(1 - a));
}
