# frozen_string_literal: true

require_relative "keywords"
require_relative "nested-arrays"
require_relative "scalar"

module GTensor
  # What Ruby adds to the introspected class.
  class Tensor
    # Makes a mutable tensor from a number, true or false, or nested Arrays of them.
    #
    # Without a DataType, the type is the first of bool, i64, ui64, f64 and c128 that suits the
    # values. Floats are truncated for an integer type.
    #
    # Raises ArgumentError for ragged Arrays, TypeError for what isn't a number of a suitable kind,
    # and RangeError for an integer that the type can't hold.
    def self.from_array(data, data_type = nil, names: nil)
      tensor = NestedArrays.to_tensor(data, data_type)
      names ? tensor.rename(names).tap { tensor.release } : tensor
    end

    # Tensor[[1, 2], [3, 4]] is a matrix.
    def self.[](*rows, data_type: nil, names: nil) = from_array(rows, data_type, names:)

    alias initialize_sharing initialize
    private :initialize_sharing

    # Takes the arguments of gtensor_new, but copies the data. Strides and names may be left out.
    def initialize(data_type, data, shape, strides = nil, dimension_names = nil)
      bytes = Values.lasting_bytes(data, "new")
      initialize_sharing(data_type, bytes, shape, strides, dimension_names)
    end
    Keywords.accept(self, :initialize)

    # Gives nested Arrays of the elements. A 0-d tensor gives an Array of its one element, since
    # Ruby's splat and Array() accept nothing but an Array from this method.
    def to_a
      NestedArrays.from_tensor(self)
    end

    # Gives the only element, as an Integer, a Float, a Complex, true or false.
    def item = to_scalar.value
    def to_f = Float(item)
    def to_i = Integer(item)

    # Lets a 0-d integer tensor, such as the result of argmax, index an Array. Integer's shifts call
    # this too, in place of coerce.
    def to_int
      return item if n_dimensions.zero? && data_type.is_a?(IntegerDataType)

      raise TypeError, "only a 0-d integer tensor is an Integer, not #{data_type}#{shape}; " \
                       "to shift a number by a tensor, write Tensor[3] << tensor"
    end

    # These are the names of the keywords that set them.
    def data_type = value_data_type
    def names = dimension_names

    # Gives a mutable copy with memory of its own. That of a leaf is a leaf too.
    def dup = requires_grad? && leaf? ? detach.copy.tap { _1.requires_grad = true } : copy

    # A frozen tensor could still be written to, so there is nothing to gain by freezing the copy.
    def clone(**) = dup

    remove_method :inspect
    def inspect
      axes = shape.zip(dimension_names).map { |size, name| name.empty? ? size : "#{name}: #{size}" }
      elements = released? ? "released" : to_s
      separator = elements.include?("\n") ? "\n" : " "
      form = "#{data_type}[#{axes.join(', ')}]#{' requires_grad' if requires_grad?}"
      form += " on #{device.name}" unless device == Device.cpu
      "#<#{self.class} #{form}#{separator}#{elements}>"
    end
  end
end
