#pragma once

#include <cstdint>
#include <string_view>

namespace templat::detail {

inline constexpr std::uint64_t empty_hash = 0xcbf29ce484222325;

/// 64-bit FNV-1a, continued from `hash`. Seeds and checkpoints depend on it, so it must never change.
constexpr std::uint64_t hash_text(std::string_view text, std::uint64_t hash = empty_hash) {
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return hash;
}

}  // namespace templat::detail
