set(sources
  CheckCalls.cpp
  CheckExpressions.cpp
  CheckItems.cpp
  CheckOperators.cpp
  CheckPlaces.cpp
  CheckStatements.cpp
  Checker.cpp
  EmitExpressions.cpp
  EmitStatements.cpp
  Emitter.cpp
  Import.cpp
  Language.cpp
  Lexer.cpp
  ParseExpressions.cpp
  ParseItems.cpp
  ParseStatements.cpp
  Parser.cpp
  WordBuilder.cpp)
espalier_add_sources(${sources})

# A tree node sets only the fields that its kind uses.
set_source_files_properties(${sources} TARGET_DIRECTORY Espalier
  PROPERTIES COMPILE_OPTIONS -Wno-missing-field-initializers)
