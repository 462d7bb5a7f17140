# frozen_string_literal: true

module GTensor
  # The library's shared objects outlive their Ruby wrappers. Ruby-GNOME can hand out a wrapper that
  # the collector has condemned but not yet swept, and crashes on using it, so these are never
  # dropped.
  SINGLETONS = {}.compare_by_identity
  ValueType.values.each { |type| SINGLETONS[DataType.from_value_type(type)] = true }
  SINGLETONS[Device.cpu] = true

  # GPUs join them as they are found, since finding one loads its driver.
  module KeptDevices
    def from_name(...) = super(...).tap { SINGLETONS[_1] = true }
    def list(...) = super(...).each { SINGLETONS[_1] = true }
  end

  Device.singleton_class.prepend(KeptDevices)
  private_constant :SINGLETONS, :KeptDevices
end
