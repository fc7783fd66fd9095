//===- Image.cpp - The JSON form of an image ------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Image.h"

#include "Encoding.h"
#include "espalier/Target/Toolkit/Field.h"
#include "target/Host/JSONReader.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace espalier;
using namespace espalier::toolkit;

constexpr int64_t imageVersion = 1;
constexpr unsigned dataBits = 64;

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

namespace {
class ImageReader : public host::JSONReader {
public:
  ImageReader() : JSONReader("a Toolkit image") {}

  Program read(const json::Value &root);

private:
  /// Calls `read(element, path)` for each element of a list that may be absent.
  template <typename Read>
  void readEach(const Fields &fields, StringRef key, Read read) {
    if (fields.get(key))
      for (auto [index, element] : enumerate(readList(fields, key)))
        read(element, formatv("{0}{1}[{2}]", fields.prefix, key, index).str());
  }
  std::string readText(const Fields &fields, StringRef key);
  APInt readBits(const json::Value &value, StringRef path, unsigned width);
  Bank readBank(const Fields &fields);
  void readMachine(const json::Value &value);
  void readFormat(const json::Value &value, const std::string &path);
  void readBlock(const json::Value &value, const std::string &path);
  void readFailure(const json::Value &value, const std::string &path);
  std::vector<HostWord> readHostWords(const Fields &parent, StringRef key);
  void readBundle(const json::Value &value, const std::string &path);

  Program program;
};
} // namespace

std::string ImageReader::readText(const Fields &fields, StringRef key) {
  const json::Value *value = fields.get(key);
  if (value && !value->getAsString())
    fail("'" + fields.prefix + key + "' must be a string");
  return value ? value->getAsString().value_or("").str() : "";
}

APInt ImageReader::readBits(const json::Value &value, StringRef path,
                            unsigned width) {
  StringRef digits = value.getAsString().value_or("");
  if (digits.size() == width / 4 && all_of(digits, isHexDigit))
    return APInt(width, digits, 16);
  fail(formatv("'{0}' must be a string of {1} hexadecimal digits", path,
               width / 4));
  return APInt(width, 0);
}

Bank ImageReader::readBank(const Fields &fields) {
  std::string side = readText(fields, "side");
  if (side != "left" && side != "right")
    fail("'" + fields.prefix + R"(side' must be "left" or "right")");
  return {
      uint8_t(readNumber(fields, "processor", maxProcessors - 1).value_or(0)),
      side == "left" ? Side::Left : Side::Right};
}

void ImageReader::readMachine(const json::Value &value) {
  SmallVector<StringRef> names;
  for (const Machine::Parameter &parameter : Machine::getParameters())
    names.push_back(parameter.name);
  Fields fields = readObject(value, "machine", {}, names);
  for (StringRef name : names)
    if (std::optional<uint32_t> number = readNumber(fields, name, UINT32_MAX))
      if (Error problem = program.machine.set(name, *number))
        fail(toString(std::move(problem)));
}

void ImageReader::readFormat(const json::Value &value,
                             const std::string &path) {
  Fields fields = readObject(value, path, {}, {"before", "type", "after"});
  Format format{.kind = Format::Kind::Text};
  if (std::optional<Format> typed = lookupType(readText(fields, "type")))
    format = *typed;
  else if (fields.get("type"))
    fail("'" + path + ".type' must be i1 to i64, f64, f32, f16 or bf16");
  format.before = readText(fields, "before");
  format.after = readText(fields, "after");
  program.formats.push_back(std::move(format));
}

void ImageReader::readBlock(const json::Value &value, const std::string &path) {
  Fields fields = readObject(
      value, path, {"processor", "side", "address", "size"}, {"words"});
  DataBlock &block = program.data.emplace_back();
  block.bank = readBank(fields);
  block.address = readNumber(fields, "address", bankWords);
  block.size = readNumber(fields, "size", bankWords).value_or(0);
  readEach(fields, "words", [&](const json::Value &word, StringRef wordPath) {
    block.words.push_back(readBits(word, wordPath, dataBits).getZExtValue());
  });
}

std::vector<HostWord> ImageReader::readHostWords(const Fields &parent,
                                                 StringRef key) {
  std::vector<HostWord> words;
  readEach(parent, key, [&](const json::Value &value, const std::string &path) {
    StringRef placeKeys[] = {"format", "processor", "side", "address"};
    Fields fields = readObject(value, path, {"format"}, placeKeys);
    FormatId format = readNumber(fields, "format", UINT32_MAX).value_or(0);
    if (format >= program.formats.size())
      return fail("'" + path + "' names a format that the image does not have");
    HostWord &word = words.emplace_back(HostWord{format});
    if (program.formats[format].kind == Format::Kind::Text)
      return;
    readObject(value, path, placeKeys, {});
    word.place = {
        readBank(fields),
        {int32_t(readNumber(fields, "address", maxConstant).value_or(0))}};
  });
  return words;
}

void ImageReader::readFailure(const json::Value &value,
                              const std::string &path) {
  Fields fields = readObject(value, path, {"message"},
                             {"file", "line", "column", "details"});
  program.addFailure({{readText(fields, "file"),
                       readNumber(fields, "line", UINT32_MAX).value_or(0),
                       readNumber(fields, "column", UINT32_MAX).value_or(0),
                       readText(fields, "message")},
                      readHostWords(fields, "details")});
}

void ImageReader::readBundle(const json::Value &value,
                             const std::string &path) {
  const json::Array *words = value.getAsArray();
  if (!words || words->size() != program.machine.processors)
    return fail(formatv(
        "'{0}' must be a list of {1} instructions, one for each processor",
        path, program.machine.processors));
  Bundle &bundle = program.code.emplace_back();
  for (auto [processor, word] : enumerate(*words)) {
    std::string wordPath = formatv("{0}[{1}]", path, processor);
    Instruction &instruction = bundle.on(processor);
    Control control;
    if (!decode(readBits(word, wordPath, instructionBits), instruction,
                control))
      return fail("'" + wordPath + "' is not an instruction");
    if (processor != 0 && encode({}, control) != encode({}, bundle.control))
      fail("'" + wordPath +
           "' breaks lockstep: its sequencer field differs from processor 0's");
    bundle.control = control;
    for (const Transfer &transfer : instruction.transfers)
      if ((transfer.kind == Transfer::Kind::Get ||
           transfer.kind == Transfer::Kind::Put) &&
          size_t(transfer.constant.offset) >= program.formats.size())
        fail("'" + wordPath + "' names a format that the image does not have");
    if (control.kind == Control::Kind::Halt &&
        size_t(control.target.offset) > program.failures.size())
      fail("'" + wordPath + "' names a failure that the image does not have");
  }
}

Program ImageReader::read(const json::Value &root) {
  Fields fields = readObject(
      root, "", {"target", "format", "machine", "code"},
      {"formats", "data", "inputs", "outputs", "failures", "ends_with_input"});
  if (const json::Value *format = fields.get("format");
      format && format->getAsInteger() != imageVersion)
    error = formatv("the image has format {0}, but only format {1} is known",
                    *format, imageVersion);
  if (readText(fields, "target") != "toolkit")
    fail(R"('target' must be "toolkit")");
  if (!error.empty())
    return {};

  readMachine(*fields.get("machine"));
  if (const json::Value *flag = fields.get("ends_with_input")) {
    if (!flag->getAsBoolean())
      fail("'ends_with_input' must be true or false");
    program.endsWithInput = flag->getAsBoolean() == true;
  }
  readEach(fields, "formats", std::bind_front(&ImageReader::readFormat, this));
  readEach(fields, "data", std::bind_front(&ImageReader::readBlock, this));
  program.inputs = readHostWords(fields, "inputs");
  program.outputs = readHostWords(fields, "outputs");
  readEach(fields, "failures",
           std::bind_front(&ImageReader::readFailure, this));
  readEach(fields, "code", std::bind_front(&ImageReader::readBundle, this));
  return std::move(program);
}

Expected<Image> toolkit::readImage(StringRef text) {
  Expected<json::Value> root = host::parseJSON(text);
  if (!root)
    return root.takeError();
  ImageReader reader;
  Program program = reader.read(*root);
  if (!reader.error.empty())
    return make_error<TextError>(TextPosition(), reader.error);
  return link(program);
}

//===----------------------------------------------------------------------===//
// Writing
//===----------------------------------------------------------------------===//

static json::Value toHex(const APInt &bits) {
  std::string digits = toString(bits, 16, /*Signed=*/false);
  return std::string(bits.getBitWidth() / 4 - digits.size(), '0') + digits;
}

static json::Object toJSON(Bank bank, unsigned address) {
  return json::Object{{"processor", bank.processor},
                      {"side", getName(bank.side)},
                      {"address", address}};
}

static json::Value toJSON(const Image &image, const HostWord &word) {
  json::Object object;
  if (image.formats[word.format].kind != Format::Kind::Text)
    object = toJSON(word.place.bank, word.place.address.offset);
  object["format"] = word.format;
  return object;
}

static json::Value toJSON(const Image &, const Format &format) {
  json::Object object;
  for (const auto &[key, text] : {std::pair("before", format.before),
                                  std::pair("type", getTypeName(format)),
                                  std::pair("after", format.after)})
    if (!text.empty())
      object[key] = json::isUTF8(text) ? text : json::fixUTF8(text);
  return object;
}

static json::Value toJSON(const Image &, const DataBlock &block) {
  json::Object object = toJSON(block.bank, *block.address);
  object["size"] = block.size;
  object["words"] = json::Array(map_range(
      block.words, [](uint64_t word) { return toHex(APInt(dataBits, word)); }));
  return object;
}

static json::Value toJSON(const Image &image, const Failure &failure) {
  auto toText = [](const std::string &text) {
    return json::isUTF8(text) ? text : json::fixUTF8(text);
  };
  const host::Message &message = failure.message;
  return json::Object{
      {"message", toText(message.text)},
      {"file", toText(message.file)},
      {"line", message.line},
      {"column", message.column},
      {"details",
       json::Array(map_range(failure.details, [&](const HostWord &word) {
         return toJSON(image, word);
       }))}};
}

static json::Value toJSON(const Image &image, Bundle bundle) {
  json::Array words;
  for (unsigned processor = 0; processor < image.machine.processors;
       ++processor)
    words.push_back(toHex(encode(bundle.on(processor), bundle.control)));
  return words;
}

// The outer levels are written by hand to keep each element on one line.
void toolkit::writeImage(const Image &image, raw_ostream &os) {
  json::Object machine;
  for (const Machine::Parameter &parameter : Machine::getParameters())
    machine[parameter.name] = image.machine.*parameter.field;
  os << R"({"target": "toolkit", "format": )" << imageVersion
     << ",\n \"machine\": " << json::Value(std::move(machine))
     << ",\n \"ends_with_input\": " << json::Value(image.endsWithInput);
  auto writeList = [&](StringRef key, const auto &elements) {
    os << ",\n \"" << key << "\": [";
    ListSeparator separator(",");
    for (const auto &element : elements)
      os << separator << "\n  " << toJSON(image, element);
    os << ']';
  };
  writeList("formats", image.formats);
  writeList("data", image.data);
  writeList("inputs", image.inputs);
  writeList("outputs", image.outputs);
  writeList("failures", image.failures);
  writeList("code", image.code);
  os << "}\n";
}
