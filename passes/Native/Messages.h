//===- Messages.h - The bytes of a message --------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_NATIVE_MESSAGES_H
#define ESPALIER_PASSES_NATIVE_MESSAGES_H

#include "mlir/IR/Builders.h"

namespace espalier::native {

/// Numbers, arrays of fixed size and the open sizes of other arrays come first,
/// at fixed offsets. The elements of those other arrays follow.
class MessageLayout {
public:
  explicit MessageLayout(llvm::ArrayRef<mlir::Type> types);

  /// Empty if the size is known only at run time.
  std::optional<int64_t> getFixedBytes() const;

  /// Writes `values` to the memory that `reserve` gives for a number of bytes.
  void pack(mlir::ImplicitLocOpBuilder &builder, mlir::ValueRange values,
            llvm::function_ref<mlir::Value(mlir::Value)> reserve) const;

  /// The arrays stay in the message.
  llvm::SmallVector<mlir::Value> unpack(mlir::ImplicitLocOpBuilder &builder,
                                        mlir::Value message) const;

private:
  llvm::ArrayRef<mlir::Type> types;
  llvm::SmallVector<int64_t> offsets;
  int64_t headBytes = 0;
};

} // namespace espalier::native

#endif // ESPALIER_PASSES_NATIVE_MESSAGES_H
