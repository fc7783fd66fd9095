//===- Streams.h - A program's input and output ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_HOST_STREAMS_H
#define ESPALIER_TARGET_HOST_STREAMS_H

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APInt.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/raw_ostream.h"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace espalier::host {

/// Something to tell the user about a place in a file.
struct Message {
  /// As a TextError.
  llvm::Error toError() const;

  std::string file;
  unsigned line = 0;
  unsigned column = 0;
  std::string text;
};

/// A line of input that has not been split into numbers.
struct InputLine {
  std::string file;
  unsigned number;
  std::string text;
};

/// Numbers as people type them, separated by white space, commas or
/// semicolons, with `#` comments. The reader of a number chooses its type.
class InputStream {
public:
  /// Reads `text`, which messages call `name`.
  explicit InputStream(std::string text = {}, std::string name = "<input>");

  explicit InputStream(const InputLine &line);

  /// Fills the start of a buffer, and tells how much of it. 0 is the end.
  using Source =
      std::function<llvm::Expected<size_t>(llvm::MutableArrayRef<char>)>;

  /// Reads from `source`, no sooner than the program asks for it.
  InputStream(Source source, std::string name);
  static InputStream fromStandardInput();
  /// Likewise from a file or a pipe, which stays open.
  static llvm::Expected<InputStream> open(llvm::StringRef path);

  /// Keeps no line that has been read, so the stream cannot be rewound.
  void forgetPastLines() { keepsPastLines = false; }

  /// The text that has arrived so far.
  llvm::StringRef getText() const { return text; }

  /// Whether there is unread text, so that a read is unlikely to wait.
  bool hasTextAtHand() const {
    return !limbs.empty() || !fields.empty() || !source ||
           !llvm::StringRef(text).substr(nextLineBegin).trim().empty();
  }

  /// The line of the last number.
  unsigned getLineNumber() const { return lineNumber; }

  /// Takes the next line that is more than blanks and a comment. If there is
  /// none, `getFailure` tells whether that is for an error.
  std::optional<InputLine> takeLine();

  /// Lets the rest of the input count as read.
  void skipRest();

  /// Returns the next number, which may lie in the signed or the unsigned range
  /// of `width` bits. If there is none, `getFailure` says why.
  std::optional<llvm::APInt> readInteger(unsigned width);

  /// Until `rewind`, takes numbers of `bits` bits and lets `readInteger` return
  /// one limb of them at a time. 0 stands for whole numbers.
  void splitIntoLimbs(unsigned bits) { wideBits = bits; }

  /// Returns the next number, correctly rounded. If there is none, `getFailure`
  /// says why.
  std::optional<llvm::APFloat> readFloat(const llvm::fltSemantics &semantics);

  /// Why a read failed, if one did. All later reads fail too.
  const std::optional<Message> &getFailure() const { return failure; }

  /// Whether the failure is only that the input has ended.
  bool isExhausted() const { return exhausted; }

  /// Describes input that has not been read. Never waits for the source,
  /// and leaves the stream fit only for `rewind`.
  std::optional<Message> findLeftover();

  /// Starts again from the first number.
  void rewind();

private:
  /// A stretch of `text`.
  struct Field {
    size_t begin;
    size_t size;
  };

  std::optional<llvm::APInt> readWhole(unsigned width);
  std::optional<llvm::StringRef> readField(bool wantsFloat);
  std::optional<llvm::StringRef> readLine();
  bool splitLine(llvm::StringRef line, bool wantsFloat);
  bool fetch();
  Message describe(llvm::StringRef place, const llvm::Twine &what) const;

  std::string name;
  std::string text;
  /// Null once it has nothing more.
  Source source;
  bool keepsPastLines = true;
  /// If not 0, the text is just the line of this number.
  unsigned onlyLine = 0;

  size_t lineBegin = 0;
  size_t nextLineBegin = 0;
  unsigned lineNumber = 0;
  /// The unread numbers of the current line, last first.
  std::vector<Field> fields;
  uint64_t numbersRead = 0;
  std::optional<Message> failure;
  bool exhausted = false;

  unsigned wideBits = 0;
  /// The unread limbs of the current number, last first.
  std::vector<uint16_t> limbs;
};

/// Prints numbers, by default one a line.
class OutputStream {
public:
  explicit OutputStream(llvm::raw_ostream &os) : os(os) {}

  /// Prints `value` signed, except that a single bit is 0 or 1.
  void writeInteger(const llvm::APInt &value, llvm::StringRef end = "\n");

  /// Lets `writeInteger` take one limb at a time, in the low bits of its value,
  /// and print numbers of `bits` bits. 0 stands for whole numbers.
  void joinLimbs(unsigned bits) {
    wide = llvm::APInt::getZero(bits);
    numWritten = 0;
  }

  /// Prints `value` so that it reads back exactly.
  void writeFloat(const llvm::APFloat &value, llvm::StringRef end = "\n");

  void writeText(llvm::StringRef text) { os << text; }

  void flush() { os.flush(); }

private:
  llvm::raw_ostream &os;
  /// The number being joined, and how many of its bits have come.
  llvm::APInt wide = llvm::APInt::getZeroWidth();
  unsigned numWritten = 0;
};

} // namespace espalier::host

#endif // ESPALIER_TARGET_HOST_STREAMS_H
