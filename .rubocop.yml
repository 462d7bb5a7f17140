AllCops:
  TargetRubyVersion: 3.1
  # A newer RuboCop mustn't fail code that passed.
  NewCops: disable
  SuggestExtensions: false

Layout/LineLength:
  Max: 100

Layout/SpaceInsideHashLiteralBraces:
  EnforcedStyle: no_space

Metrics/AbcSize:
  Max: 25

Metrics/MethodLength:
  Max: 15

# Files are named as the library is: require "tensor-glib".
Naming/FileName:
  Regex: !ruby/regexp /\A[a-z]+(-[a-z]+)*\z/
  # The benchmark's files are named as its Python modules are.
  Exclude: [tests/benchmarks/*]

# A DataType has min and max, but isn't Enumerable.
Style/MinMax:
  Enabled: false

Style/StringLiterals:
  EnforcedStyle: double_quotes
