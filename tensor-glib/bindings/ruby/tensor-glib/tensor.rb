# frozen_string_literal: true

require_relative "keywords"
require_relative "nested-arrays"
require_relative "scalar"

module GTensor
  # What Ruby adds to the introspected class.
  class Tensor
    ITEM = Direct.new("gtensor_to_scalar", "no")
    private_constant :ITEM

    # Makes a mutable tensor from a number, true or false, nested Arrays of them, or a Range.
    #
    # Without a DataType, the type is the first of bool, i64, ui64, f64 and c128 that suits the
    # values. Floats are truncated for an integer type.
    #
    # Raises ArgumentError for ragged Arrays, TypeError for what isn't a number of a suitable kind,
    # and RangeError for an integer that the type can't hold.
    def self.from_array(data, type = nil, data_type: type, dtype: data_type, names: nil)
      tensor = NestedArrays.to_tensor(data.is_a?(Range) ? data.to_a : data, dtype)
      names ? tensor.rename(names).tap { tensor.release } : tensor
    end

    # Tensor[[1, 2], [3, 4]] is a matrix.
    def self.[](*rows, data_type: nil, dtype: data_type, names: nil)
      from_array(rows, dtype, names:)
    end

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
    def item
      ITEM.call(self, [], Direct::ANY_SIZE)
    rescue Gio::IOError::Cancelled
      # The element is on a GPU that is still at work.
      to_scalar.value
    end

    def to_f = Float(item)
    def to_i = Integer(item)

    # Lets a 0-d integer tensor, such as the result of argmax, index an Array. Integer's shifts call
    # this too, in place of coerce.
    def to_int
      return item if n_dimensions.zero? && data_type.is_a?(IntegerDataType)

      raise TypeError, "only a 0-d integer tensor is an Integer, not #{data_type}#{shape}; " \
                       "call item for its number, or to shift by it write Tensor[3] << tensor"
    end

    # These are the names of the keywords that set them.
    def data_type = value_data_type
    def dtype = value_data_type
    def names = dimension_names
    def ndim = n_dimensions

    alias format_elements to_s
    private :format_elements

    # A 0-d tensor prints as its number does, with the fewest digits that tell it from the others
    # of its type.
    def to_s(...)
      return format_elements(...) if ndim.positive? || released?

      number = item
      (number.is_a?(Float) && number.finite? ? to_scalar.to_s.to_f : number).to_s(...)
    end

    remove_method :inspect
    def inspect
      axes = shape.zip(dimension_names).map { |size, name| name.empty? ? size : "#{name}: #{size}" }
      elements = released? ? "released" : format_elements
      separator = elements.include?("\n") ? "\n" : " "
      form = "#{data_type}[#{axes.join(', ')}]#{' requires_grad' if requires_grad?}"
      form += " on #{device.name}" unless device == Device.cpu
      "#<#{self.class} #{form}#{separator}#{elements}>"
    end
  end
end
