//===- JSONReader.cpp - Reads images strictly -----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "JSONReader.h"

#include "espalier/Target/Host/Errors.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace espalier;
using namespace espalier::host;

/// The JSON parser recurses, so deep nesting must be refused before it runs.
static bool isTooDeep(StringRef text) {
  constexpr int maxDepth = 100;
  int depth = 0;
  bool inString = false;
  for (size_t i = 0; i < text.size() && depth <= maxDepth; ++i) {
    if (text[i] == '"')
      inString = !inString;
    else if (inString)
      i += text[i] == '\\';
    else
      depth += int(StringRef("[{").contains(text[i])) -
               int(StringRef("]}").contains(text[i]));
  }
  return depth > maxDepth;
}

/// json::ParseError shows its position only as "[line:column, byte=n]: text".
static Error locateSyntaxError(Error error) {
  std::string message = toString(std::move(error));
  StringRef rest = message;
  TextPosition position;
  if (rest.consume_front("[") && !rest.consumeInteger(10, position.line) &&
      rest.consume_front(":") && !rest.consumeInteger(10, position.column))
    rest = rest.split("]: ").second;
  return make_error<TextError>(position, "invalid JSON: " + rest);
}

Expected<json::Value> host::parseJSON(StringRef text) {
  text.consume_front("\xEF\xBB\xBF");
  if (isTooDeep(text))
    return make_error<TextError>(
        TextPosition(), "the JSON is nested too deeply to be an image");
  Expected<json::Value> root = json::parse(text);
  if (!root)
    return locateSyntaxError(root.takeError());
  return root;
}

JSONReader::Fields JSONReader::readObject(const json::Value &value,
                                          const std::string &path,
                                          ArrayRef<StringRef> required,
                                          ArrayRef<StringRef> optional) {
  std::string name = path.empty() ? rootName.str() : "'" + path + "'";
  const json::Object *object = value.getAsObject();
  if (!object) {
    fail(name + " must be a JSON object");
    return {nullptr, path};
  }
  for (StringRef key : required)
    if (!object->get(key))
      fail(name + " needs the key '" + key + "'");
  SmallVector<StringRef> unknown;
  for (StringRef key : make_first_range(*object))
    if (!is_contained(required, key) && !is_contained(optional, key))
      unknown.push_back(key);
  if (!unknown.empty())
    fail(name + " has the unknown key '" + *min_element(unknown) + "'");
  return {object, path.empty() ? path : path + "."};
}

ArrayRef<json::Value> JSONReader::readList(const Fields &fields,
                                           StringRef key) {
  const json::Value *value = fields.get(key);
  if (const json::Array *list = value ? value->getAsArray() : nullptr)
    return {list->data(), list->size()};
  fail("'" + fields.prefix + key + "' must be a list");
  return {};
}

uint32_t JSONReader::readNumber(const json::Value &value, const Twine &path,
                                uint32_t max) {
  std::optional<int64_t> number = value.getAsInteger();
  if (number && *number >= 0 && *number <= max)
    return *number;
  fail(formatv("'{0}' must be an integer from 0 to {1}, but is {2}", path.str(),
               max, value));
  return 0;
}

std::optional<uint32_t> JSONReader::readNumber(const Fields &fields,
                                               StringRef key, uint32_t max) {
  if (const json::Value *value = fields.get(key))
    return readNumber(*value, fields.prefix + key, max);
  return std::nullopt;
}
