# frozen_string_literal: true

module GTensor
  # The library's shared objects outlive their Ruby wrappers. Ruby-GNOME can hand out a wrapper that
  # the collector has condemned but not yet swept, and crashes on using it, so these are never
  # dropped.
  SINGLETONS = [*ValueType.values.map { |type| DataType.from_value_type(type) }, Device.cpu].freeze
  private_constant :SINGLETONS
end
