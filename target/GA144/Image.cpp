//===- Image.cpp - The JSON form of an image ------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Image.h"

#include "target/Host/JSONReader.h"
#include "target/Host/Limbs.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace espalier;
using namespace espalier::ga144;
using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::formatv;
using llvm::StringRef;
using llvm::Twine;
namespace json = llvm::json;

constexpr int64_t formatVersion = 1;

const NodeImage *Image::find(NodeId id) const {
  auto node = std::ranges::find(nodes, id, &NodeImage::id);
  return node == nodes.end() ? nullptr : &*node;
}

unsigned Image::getTotalWords() const {
  unsigned words = 0;
  for (const NodeImage &node : nodes)
    words += node.ram.size();
  return words;
}

unsigned Image::getMaxNodeWords() const {
  size_t words = 0;
  for (const NodeImage &node : nodes)
    words = std::max(words, node.ram.size());
  return words;
}

Origin SourceMap::lookup(NodeId node, Word address, unsigned slot) const {
  ArrayRef<WordOrigins> origins = words[node.getIndex()];
  if (address & (romBit | ioBit) || address % ramWords >= origins.size())
    return noOrigin;
  return origins[address % ramWords][slot];
}

Error ga144::verifyHostInterface(const HostInterface &host,
                                 ArrayRef<NodeId> nodes) {
  auto reportMissing = [](StringRef role, NodeId node) {
    return llvm::createStringError("the " + role + " node " + node.str() +
                                   " is not among the program's nodes");
  };
  for (auto [role, end, serial] :
       {std::tuple("input", host.input, serialInput),
        std::tuple("output", host.output, serialOutput)}) {
    if (!end)
      continue;
    if (!llvm::is_contained(nodes, end->node))
      return reportMissing(role, end->node);
    if (end->bits && !host::isWideWidth(end->bits))
      return llvm::createStringError(
          formatv("wide numbers of the {0} must have {1} to {2} bits, not {3}",
                  role, host::minWideBits, host::maxWideBits, end->bits));
    if (end->node == serial.node && end->port == serial.port) {
      if (llvm::is_contained(nodes, serialNode))
        return llvm::createStringError(
            formatv("the {0} port faces node {1}, which must then be left to "
                    "the serial driver",
                    role, serialNode.str()));
    } else if (auto neighbor = end->node.getNeighbor(end->port)) {
      return llvm::createStringError(
          formatv("the {0} port must lead off the chip, but '{1}' of node {2} "
                  "leads to node {3}",
                  role, getName(end->port), end->node.str(), neighbor->str()));
    }
  }
  if (host.done && !llvm::is_contained(nodes, *host.done))
    return reportMissing("done", *host.done);
  return Error::success();
}

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

namespace {

class ImageReader : public host::JSONReader {
public:
  ImageReader() : JSONReader("a GA144 image") {}

  Image read(const json::Value &root);

private:
  std::optional<NodeId> readNodeId(const Fields &fields, StringRef key);
  std::optional<HostPort> readHostPort(const Fields &fields, StringRef key);
  NodeImage readNode(const json::Value &value, const std::string &path);
};

} // namespace

std::optional<NodeId> ImageReader::readNodeId(const Fields &fields,
                                              StringRef key) {
  const json::Value *value = fields.get(key);
  if (!value)
    return std::nullopt;
  auto id = NodeId::fromNumber(value->getAsInteger().value_or(-1));
  if (!id)
    fail(formatv("'{0}{1}' must be a node, row (0-7) * 100 + column (0-17), "
                 "but is {2}",
                 fields.prefix, key, *value));
  return id;
}

std::optional<HostPort> ImageReader::readHostPort(const Fields &parent,
                                                  StringRef key) {
  const json::Value *value = parent.get(key);
  if (!value)
    return std::nullopt;
  Fields fields = readObject(*value, key.str(), {"node", "port"}, {"bits"});
  unsigned bits = readNumber(fields, "bits", host::maxWideBits).value_or(0);
  std::optional<NodeId> node = readNodeId(fields, "node");
  const json::Value *name = fields.get("port");
  auto port = lookupPort(name ? name->getAsString().value_or("").lower() : "");
  if (node && port)
    return HostPort{*node, *port, bits};
  fail("'" + key + R"(.port' must be "up" or "left")");
  return std::nullopt;
}

NodeImage ImageReader::readNode(const json::Value &value,
                                const std::string &path) {
  Fields fields =
      readObject(value, path, {"node", "p", "ram"}, {"a", "b", "io"});
  NodeImage node;
  node.id = readNodeId(fields, "node").value_or(NodeId());
  node.p = readNumber(fields, "p", programCounterMask).value_or(0);
  node.a = readNumber(fields, "a", wordMask);
  node.b = readNumber(fields, "b", addressMask);
  node.io = readNumber(fields, "io", wordMask);
  for (auto [index, word] : llvm::enumerate(readList(fields, "ram")))
    node.ram.push_back(
        readNumber(word, path + ".ram[" + Twine(index) + "]", wordMask));
  if (node.ram.size() > ramWords)
    fail(formatv("node {0} has {1} words, but a node holds {2}", node.id.str(),
                 node.ram.size(), ramWords));
  return node;
}

Image ImageReader::read(const json::Value &root) {
  Fields fields =
      readObject(root, "", {"format", "nodes"}, {"done", "input", "output"});
  const json::Value *format = fields.get("format");
  if (format && format->getAsInteger() != formatVersion)
    error = formatv("the image has format {0}, but only format {1} is known",
                    *format, formatVersion);

  Image image;
  image.host = {readHostPort(fields, "input"), readHostPort(fields, "output"),
                readNodeId(fields, "done")};
  llvm::SmallVector<NodeId> ids;
  for (auto [index, value] : llvm::enumerate(readList(fields, "nodes"))) {
    NodeImage node = readNode(value, formatv("nodes[{0}]", index));
    if (llvm::is_contained(ids, node.id))
      fail("node " + node.id.str() + " is listed twice");
    ids.push_back(node.id);
    image.nodes.push_back(std::move(node));
  }
  if (Error hostError = verifyHostInterface(image.host, ids))
    fail(toString(std::move(hostError)));
  return image;
}

Expected<Image> ga144::readImage(StringRef text) {
  Expected<json::Value> root = host::parseJSON(text);
  if (!root)
    return root.takeError();
  ImageReader reader;
  Image image = reader.read(*root);
  if (!reader.error.empty())
    return llvm::make_error<TextError>(TextPosition(), reader.error);
  return image;
}

//===----------------------------------------------------------------------===//
// Writing
//===----------------------------------------------------------------------===//

static void writeNode(const NodeImage &node, llvm::raw_ostream &os) {
  os << "{\"node\": " << node.id.getNumber() << ", \"p\": " << node.p;
  for (auto [key, value] : {std::pair("a", node.a), std::pair("b", node.b),
                            std::pair("io", node.io)})
    if (value)
      os << ", \"" << key << "\": " << *value;
  os << ", \"ram\": [";
  llvm::interleaveComma(node.ram, os);
  os << "]}";
}

// Written by hand to keep a node on one line.
void ga144::writeImage(const Image &image, llvm::raw_ostream &os) {
  os << "{\"format\": " << formatVersion << ",\n";
  if (image.host.done)
    os << " \"done\": " << image.host.done->getNumber() << ",\n";
  for (auto [key, end] : {std::pair("input", image.host.input),
                          std::pair("output", image.host.output)})
    if (end)
      os << " \"" << key << R"(": {"node": )" << end->node.getNumber()
         << R"(, "port": ")" << getName(end->port) << "\""
         << (end->bits ? ", \"bits\": " + std::to_string(end->bits) : "")
         << "},\n";
  os << " \"nodes\": [";
  llvm::ListSeparator separator(",");
  for (const NodeImage &node : image.nodes) {
    os << separator << "\n  ";
    writeNode(node, os);
  }
  os << "\n ]}\n";
}
