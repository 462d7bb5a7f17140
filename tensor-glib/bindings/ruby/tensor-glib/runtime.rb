# frozen_string_literal: true

# The objects that are known by a name.
module GTensor
  [DataType, Device, Operation].each do |named|
    named.define_method(:to_s) { name }
    named.define_method(:inspect) { "#<#{named} #{name}>" }
  end
end
