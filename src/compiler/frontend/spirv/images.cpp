// Reading, writing and querying images.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include "compiler/frontend/spirv/families.h"

namespace heddle::compiler::spirv {
namespace {

using llvm::Type;
using llvm::Value;

// The operands of OpTypeImage.
enum : std::uint8_t { kDimensions = 1, kDepth, kArrayed, kMultisampled, kAccess = 7 };

class Image {
 public:
  Image(const Operation& operation, const Instruction& type, Value* handle)
      : operation_(operation),
        builder_(operation.builder),
        handle_(argumentFor(type, handle)),
        dimensions_(type[kDimensions] == spv::DimBuffer ? 1 : type[kDimensions] + 1),
        isArrayed_(type[kArrayed] != 0),
        isDepth_(type[kDepth] == 1) {}

  // The image in the first operand.
  explicit Image(const Operation& operation)
      : Image(operation, operation.typeOf(0, spv::OpTypeImage), operation.value(0)) {}

  Value* read(Value* sampler = nullptr) const {
    llvm::SmallVector<Argument> arguments{handle_};
    if (sampler != nullptr) arguments.push_back(Argument::handle(sampler, "ocl_sampler"));
    arguments.push_back(coordinate());

    Type* type = operation_.resultType();
    Type* texel = isDepth_ ? depthType(type) : llvm::FixedVectorType::get(channelOf(type), 4);
    Value* value = operation_.call("read_image" + suffixFor(texel), texel, arguments);
    if (isDepth_) value = builder_.CreateFPTrunc(value, type->getScalarType());
    return resize(builder_, value, componentsOf(type));
  }

  Value* write() const {
    Value* texel = operation_.value(2);
    const std::string suffix = suffixFor(isDepth_ ? depthType(texel->getType()) : texel->getType());
    texel = resize(builder_, texel, isDepth_ ? 1 : 4);
    if (isDepth_) texel = builder_.CreateFPExt(texel, builder_.getFloatTy());
    return operation_.call("write_image" + suffix, builder_.getVoidTy(),
                           {handle_, coordinate(), texel});
  }

  Value* size() const {
    static constexpr std::array kAxes{"width", "height", "depth"};
    Type* type = operation_.resultType(Kind::Integers);
    operation_.require(componentsOf(type) == dimensions_ + (isArrayed_ ? 1 : 0),
                       "the result has the wrong number of components");

    Value* sizes = llvm::Constant::getNullValue(type);
    for (unsigned axis = 0; axis < componentsOf(type); ++axis) {
      Value* size = axis < dimensions_ ? query(kAxes[axis], 32) : query("array_size", 64);
      size = builder_.CreateZExtOrTrunc(size, type->getScalarType());
      sizes = type->isVectorTy() ? builder_.CreateInsertElement(sizes, size, axis) : size;
    }
    return sizes;
  }

  // SPIR-V numbers the same channel orders and types from 0.
  Value* format(const char* property, unsigned first) const {
    return builder_.CreateZExtOrTrunc(
        builder_.CreateSub(query(property, 32), builder_.getInt32(first)),
        operation_.resultType(Kind::Integer));
  }

  Value* accessBlock(bool writes) const {
    Type* type = writes ? operation_.value(2)->getType() : operation_.resultType();
    const auto [bits, suffix] = blockType(operation_, type);
    if (!writes) {
      return builder_.CreateBitCast(
          operation_.call("intel_sub_group_block_read" + suffix, bits, {handle_, coordinate()}),
          type);
    }
    return operation_.call(
        "intel_sub_group_block_write" + suffix, builder_.getVoidTy(),
        {handle_, coordinate(), builder_.CreateBitCast(operation_.value(2), bits)});
  }

 private:
  static Argument argumentFor(const Instruction& type, Value* handle) {
    static constexpr std::array kAccesses{"_ro", "_wo", "_rw"};
    return Argument::handle(handle, "ocl_" + imageName(type) + kAccesses[imageAccess(type)]);
  }

  Type* channelOf(Type* texel) const {
    Type* channel = texel->getScalarType();
    operation_.require(channel->isFloatTy() || channel->isHalfTy() || channel->isIntegerTy(32),
                       "a texel holds floats, halves or 32-bit integers");
    return channel;
  }

  // OpenCL C reads and writes a depth only as a float.
  Type* depthType(Type* texel) const {
    operation_.require(channelOf(texel)->isFloatingPointTy(), "a depth is a float or a half");
    return builder_.getFloatTy();
  }

  // The image's format says whether integers are signed.
  std::string suffixFor(Type* texel) const {
    Type* channel = channelOf(texel);
    return channel->isFloatTy() ? "f" : channel->isHalfTy() ? "h" : "ui";
  }

  // OpenCL C has four components where three would do.
  Argument coordinate() const {
    Value* given = operation_.value(1);
    Type* type = given->getType();
    const unsigned needed = dimensions_ + (isArrayed_ ? 1 : 0);
    operation_.require(type->getScalarSizeInBits() == 32 && componentsOf(type) >= needed,
                       "the coordinate has the wrong type");
    return {resize(builder_, given, llvm::PowerOf2Ceil(needed)), true};
  }

  Value* query(const char* property, unsigned bits) const {
    return operation_.call(llvm::Twine("get_image_") + property, builder_.getIntNTy(bits),
                           {handle_});
  }

  const Operation& operation_;
  llvm::IRBuilder<>& builder_;
  Argument handle_;
  unsigned dimensions_;
  bool isArrayed_;
  bool isDepth_;
};

Value* pairWithSampler(const Operation& operation) {
  llvm::IRBuilder<>& builder = operation.builder;
  operation.typeOf(0, spv::OpTypeImage);
  operation.typeOf(1, spv::OpTypeSampler);
  Value* image = operation.value(0);
  Value* sampler = operation.value(1);
  Value* pair = llvm::PoisonValue::get(llvm::StructType::get(image->getType(), sampler->getType()));
  return builder.CreateInsertValue(builder.CreateInsertValue(pair, image, 0), sampler, 1);
}

Value* sample(const Operation& operation) {
  const Instruction& paired = operation.typeOf(0, spv::OpTypeSampledImage);
  const Instruction& type =
      operation.translation.index.definition(paired[0], paired, spv::OpTypeImage);
  const Image image(operation, type, operation.builder.CreateExtractValue(operation.value(0), 0));
  return image.read(operation.builder.CreateExtractValue(operation.value(0), 1));
}

}  // namespace

std::string imageName(const Instruction& type) {
  const unsigned dimensions = type[kDimensions];
  const bool isArrayed = type[kArrayed] != 0;
  const bool isDepth = type[kDepth] == 1;
  const bool exists =
      dimensions == spv::Dim2D || (dimensions == spv::Dim1D && !isDepth) ||
      ((dimensions == spv::Dim3D || dimensions == spv::DimBuffer) && !isDepth && !isArrayed);
  type.require(exists && type[kMultisampled] == 0, "the device has no such image");

  if (dimensions == spv::DimBuffer) return "image1d_buffer";
  return "image" + std::to_string(dimensions + 1) + "d" + (isArrayed ? "_array" : "") +
         (isDepth ? "_depth" : "");
}

unsigned imageAccess(const Instruction& type) {
  type.require(type[kAccess] <= spv::AccessQualifierReadWrite, "there is no such access qualifier");
  return type[kAccess];
}

Value* translateImage(const Operation& operation) {
  switch (operation.opcode) {
    case spv::OpSampledImage: return pairWithSampler(operation);
    case spv::OpImage:
      operation.typeOf(0, spv::OpTypeSampledImage);
      return operation.builder.CreateExtractValue(operation.value(0), 0);
    case spv::OpImageSampleExplicitLod: return sample(operation);
    case spv::OpImageRead:
    case spv::OpImageFetch: return Image(operation).read();
    case spv::OpImageWrite: return Image(operation).write();
    case spv::OpImageQuerySize:
    case spv::OpImageQuerySizeLod: return Image(operation).size();
    case spv::OpImageQueryFormat:
      return Image(operation).format("channel_data_type", CL_SNORM_INT8);
    case spv::OpImageQueryOrder: return Image(operation).format("channel_order", CL_R);
    case spv::OpImageQueryLevels:
    case spv::OpImageQuerySamples:
      return llvm::ConstantInt::get(operation.resultType(Kind::Integer), 1);
    case spv::OpSubgroupImageBlockReadINTEL: return Image(operation).accessBlock(false);
    case spv::OpSubgroupImageBlockWriteINTEL: return Image(operation).accessBlock(true);
    default: return nullptr;
  }
}

}  // namespace heddle::compiler::spirv
