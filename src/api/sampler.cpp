#include "runtime/sampler.h"

#include "api/entry.h"
#include "api/properties.h"
#include "api/reply.h"

namespace heddle::api {
namespace {

Sampler::Modes checkModes(cl_ulong isNormalized, cl_ulong addressing, cl_ulong filter) {
  require(isNormalized <= CL_TRUE, CL_INVALID_VALUE, "{} is neither CL_TRUE nor CL_FALSE",
          isNormalized);
  require(addressing >= CL_ADDRESS_NONE && addressing <= CL_ADDRESS_MIRRORED_REPEAT,
          CL_INVALID_VALUE, "unknown addressing mode {:#x}", addressing);
  require(filter == CL_FILTER_NEAREST || filter == CL_FILTER_LINEAR, CL_INVALID_VALUE,
          "unknown filter mode {:#x}", filter);
  return {.hasNormalizedCoordinates = isNormalized == CL_TRUE,
          .addressing = static_cast<cl_addressing_mode>(addressing),
          .filter = static_cast<cl_filter_mode>(filter)};
}

cl_sampler createSampler(cl_context context, cl_bool isNormalized, cl_addressing_mode addressing,
                         cl_filter_mode filter) {
  Context& owner = unwrap(context);
  return publish(
      make<Sampler>(owner, checkModes(isNormalized, addressing, filter), Sampler::Properties()));
}

cl_sampler createSamplerWithProperties(cl_context context,
                                       const cl_sampler_properties* properties) {
  Context& owner = unwrap(context);
  const PropertyList<cl_sampler_properties> list(
      properties,
      {CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE},
      CL_INVALID_VALUE);
  const Sampler::Modes modes =
      checkModes(list.find(CL_SAMPLER_NORMALIZED_COORDS).value_or(CL_TRUE),
                 list.find(CL_SAMPLER_ADDRESSING_MODE).value_or(CL_ADDRESS_CLAMP),
                 list.find(CL_SAMPLER_FILTER_MODE).value_or(CL_FILTER_NEAREST));
  return publish(make<Sampler>(owner, modes, list.words()));
}

void retainSampler(cl_sampler sampler) {
  retainObject(sampler);
}

void releaseSampler(cl_sampler sampler) {
  releaseObject(sampler);
}

void getSamplerInfo(cl_sampler handle, cl_sampler_info name, size_t capacity, void* value,
                    size_t* size) {
  const Sampler& sampler = unwrap(handle);
  const auto [isNormalized, addressing, filter] = sampler.modes();
  const Reply reply(capacity, value, size);

  switch (name) {
    case CL_SAMPLER_REFERENCE_COUNT: return reply.with<cl_uint>(sampler.applicationReferences());
    case CL_SAMPLER_CONTEXT: return reply.with<cl_context>(wrap(&sampler.context()));
    case CL_SAMPLER_NORMALIZED_COORDS: return reply.with<cl_bool>(isNormalized);
    case CL_SAMPLER_ADDRESSING_MODE: return reply.with<cl_addressing_mode>(addressing);
    case CL_SAMPLER_FILTER_MODE: return reply.with<cl_filter_mode>(filter);
    case CL_SAMPLER_PROPERTIES: return reply.withList<cl_sampler_properties>(sampler.properties());
    default: unknownQuery(name);
  }
}

}  // namespace

void addSamplerEntries(Dispatch& table) {
  table.clCreateSampler = entry<createSampler>;
  table.clCreateSamplerWithProperties = entry<createSamplerWithProperties>;
  table.clRetainSampler = entry<retainSampler>;
  table.clReleaseSampler = entry<releaseSampler>;
  table.clGetSamplerInfo = entry<getSamplerInfo>;
}

}  // namespace heddle::api
