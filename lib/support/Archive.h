// Plain data as bytes, for the cache. Only the same program reads them back.
#ifndef KSPLIT_SUPPORT_ARCHIVE_H
#define KSPLIT_SUPPORT_ARCHIVE_H

#include "llvm/ADT/StringRef.h"
#include <map>
#include <memory>
#include <optional>
#include <ranges>
#include <vector>

/// In the namespace of a struct. It stops compiling when a member is added.
#define KSPLIT_MEMBERS(Struct, ...)                                            \
  template <class Archive> void forMembers(Struct &Whole, Archive &Visit) {    \
    auto &[__VA_ARGS__] = Whole;                                               \
    Visit.all(__VA_ARGS__);                                                    \
  }

namespace ksplit {

class ArchiveWriter {
public:
  std::string Bytes;

  void all(const auto &...Values) { (write(Values), ...); }

private:
  template <class T> void write(const T &Value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      Bytes.append(reinterpret_cast<const char *>(&Value), sizeof Value);
    } else if constexpr (std::ranges::range<T>) {
      write(static_cast<uint32_t>(Value.size()));
      for (const auto &Each : Value)
        write(Each);
    } else {
      forMembers(const_cast<T &>(Value), *this);
    }
  }
  void write(const std::string &Text) {
    write(static_cast<uint32_t>(Text.size()));
    Bytes += Text;
  }
  template <class K, class V> void write(const std::pair<K, V> &Both) {
    all(Both.first, Both.second);
  }
  template <class T> void write(const std::optional<T> &Value) {
    write(Value.has_value());
    if (Value)
      write(*Value);
  }
  template <class T> void write(const std::shared_ptr<T> &Value) {
    write(Value != nullptr);
    if (!Value)
      return;
    auto [Entry, IsNew] = Shared.emplace(Value.get(), Shared.size());
    write(Entry->second);
    if (IsNew)
      write(*Value);
  }

  std::map<const void *, size_t> Shared;
};

/// The bytes must be whole.
class ArchiveReader {
public:
  explicit ArchiveReader(llvm::StringRef Bytes) : Next(Bytes.data()) {}

  void all(auto &...Values) { (read(Values), ...); }

private:
  template <class T> T take() {
    T Value{};
    read(Value);
    return Value;
  }
  template <class T> void read(T &Value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      std::memcpy(&Value, Next, sizeof Value);
      Next += sizeof Value;
    } else if constexpr (std::ranges::range<T>) {
      for (auto Left = take<uint32_t>(); Left > 0; --Left)
        readElement(Value);
    } else {
      forMembers(Value, *this);
    }
  }
  template <class T> void readElement(T &Into) {
    if constexpr (requires { typename T::mapped_type; })
      read(Into[take<typename T::key_type>()]);
    else if constexpr (requires { typename T::key_type; })
      Into.insert(take<typename T::key_type>());
    else
      read(Into.emplace_back());
  }
  void read(std::string &Text) {
    auto Size = take<uint32_t>();
    Text.assign(std::exchange(Next, Next + Size), Size);
  }
  template <class T> void read(std::optional<T> &Value) {
    if (take<bool>())
      Value = take<T>();
  }
  template <class T> void read(std::shared_ptr<const T> &Value) {
    if (!take<bool>())
      return;
    auto Index = take<size_t>();
    if (Index == Shared.size()) {
      auto Made = std::make_shared<T>();
      Shared.push_back(Made);
      read(*Made);
    }
    Value = std::static_pointer_cast<const T>(Shared[Index]);
  }

  const char *Next;
  std::vector<std::shared_ptr<const void>> Shared;
};

} // namespace ksplit

#endif
