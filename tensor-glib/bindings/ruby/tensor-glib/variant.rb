# frozen_string_literal: true

require_relative "keywords"

module GTensor
  # Ruby-GNOME gives a variant as the Ruby value in it, but 3.4 can't convert a tuple. Here it is an
  # Array of its members: the type's name, the shape, the names, and a String of the elements.
  class Tensor
    remove_method :to_variant
    singleton_class.remove_method :from_variant

    def to_variant
      [data_type.name, shape, names.all?(&:empty?) ? [] : names, to_bytes.to_s]
    end

    # The elements may also be an Array of bytes, as D-Bus libraries give them.
    def self.from_variant(variant)
      type_name, shape, names, elements = variant
      elements = elements.pack("C*") if elements.is_a?(Array)
      unnamed = from_bytes(type_name, elements, shape)
      unnamed.rename(names).tap { unnamed.release }
    end
    Keywords.accept(singleton_class, :from_variant)
  end
end
