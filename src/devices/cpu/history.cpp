#include "devices/cpu/history.h"

#include "devices/cpu/tuning.h"
#include "protocol/channel.h"
#include "runtime/settings.h"

namespace heddle::cpu {

void History::load(const runtime::Cache& cache, std::string key) {
  const std::optional<protocol::Bytes> bytes = cache.read(key);
  key_ = std::move(key);
  if (auto content = bytes ? protocol::decode<protocol::HistoryT>(*bytes) : std::nullopt)
    content_ = std::move(*content);

  auto& variants = content_.variants;
  std::erase_if(variants,
                [](const auto& variant) { return !variant->facts || !variant->standing; });
  if (variants.size() > tuning::kMaxVariants)
    variants.erase(variants.begin(), variants.end() - tuning::kMaxVariants);
}

protocol::RememberedVariantT& History::at(std::size_t index) {
  if (index == content_.variants.size())
    content_.variants.push_back(std::make_unique<protocol::RememberedVariantT>());
  return *content_.variants.at(index);
}

void History::save() const {
  if (!key_) return;
  if (const auto cache = runtime::Cache::open(runtime::settings().cacheDirectory))
    cache->store(*key_, protocol::encode(content_));
}

}  // namespace heddle::cpu
