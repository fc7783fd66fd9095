//===- JSONReader.h - Reads images strictly ---------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_HOST_JSONREADER_H
#define ESPALIER_TARGET_HOST_JSONREADER_H

#include "llvm/Support/JSON.h"

namespace espalier::host {

/// An error is a TextError.
llvm::Expected<llvm::json::Value> parseJSON(llvm::StringRef text);

/// Reads on after an error, with harmless values, and keeps the first.
class JSONReader {
public:
  std::string error;

protected:
  /// `rootName` is what messages call the whole text.
  explicit JSONReader(llvm::StringRef rootName) : rootName(rootName) {}

  /// A JSON object, with the path that messages put before its keys.
  struct Fields {
    const llvm::json::Object *object;
    std::string prefix;

    const llvm::json::Value *get(llvm::StringRef key) const {
      return object ? object->get(key) : nullptr;
    }
  };

  void fail(const llvm::Twine &message) {
    if (error.empty())
      error = message.str();
  }
  Fields readObject(const llvm::json::Value &value, const std::string &path,
                    llvm::ArrayRef<llvm::StringRef> required,
                    llvm::ArrayRef<llvm::StringRef> optional);
  llvm::ArrayRef<llvm::json::Value> readList(const Fields &fields,
                                             llvm::StringRef key);
  uint32_t readNumber(const llvm::json::Value &value, const llvm::Twine &path,
                      uint32_t max);
  std::optional<uint32_t> readNumber(const Fields &fields, llvm::StringRef key,
                                     uint32_t max);

private:
  llvm::StringRef rootName;
};

} // namespace espalier::host

#endif // ESPALIER_TARGET_HOST_JSONREADER_H
