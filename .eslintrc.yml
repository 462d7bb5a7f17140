root: true
extends: eslint:recommended
env:
  es6: true
parserOptions:
  ecmaVersion: 2020
  sourceType: module
globals:
  ARGV: readonly
  BigInt: readonly
  BigInt64Array: readonly
  BigUint64Array: readonly
  print: readonly
rules:
  eqeqeq: error
  indent: [error, 4]
  max-len: [error, 100]
  no-shadow: error
  no-var: error
  prefer-const: error
  quotes: [error, single, {avoidEscape: true}]
  semi: error
