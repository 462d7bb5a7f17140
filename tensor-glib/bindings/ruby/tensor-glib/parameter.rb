# frozen_string_literal: true

require_relative "subscripts"
require_relative "type"
require_relative "values"

module GTensor
  # One parameter of a function: its default, and how a Ruby value becomes what C takes.
  # The default, and whether it is an axis, are attributes in the typelib.
  class Parameter
    WORDS = {"true" => true, "false" => false, "[]" => [].freeze}.freeze
    CONVERSIONS = {
      "Bytes" => :bytes, "DataType" => :data_type, "Device" => :device,
      "Expression" => :expression, "Scalar" => :scalar, "Tensor" => :tensor
    }.freeze
    # Ruby-GNOME lets a negative number wrap round, and truncates a Float.
    INTEGERS = {
      "int32" => -(2**31)...(2**31), "int64" => -(2**63)...(2**63), "uint16" => 0...(2**16),
      "uint32" => 0...(2**32), "uint64" => 0...(2**64)
    }.freeze

    attr_reader :name, :type, :kind

    def initialize(function, info)
      @function = function
      @name = info.name.to_sym
      @nullable = info.may_be_null?
      @type = Type.new(info.type)
      @list = @type.list?
      @kind = @type.kind
      @conversion = CONVERSIONS[@kind]
      @axis = info["kind"]&.include?("axis")
      @default = info["default"]&.then { parse_default(_1) }
    end

    def default
      return if @nullable && !@list

      @default.nil? ? raise(ArgumentError, "#{@function}: #{@name} is missing") : @default
    end

    # The name of an axis is looked up in `subject`, which is the call's first tensor.
    def convert(value, subject)
      return @list ? [] : nil if value.nil? && @nullable
      return convert_one(value, subject) unless @list

      (value.is_a?(Array) ? value : [value]).map { |item| convert_one(item, subject) }
    end

    private

    # A bare word names a type or a member of an enumeration.
    def parse_default(text)
      WORDS.fetch(text) do
        Integer(text, exception: false) || Float(text, exception: false) || text.to_sym
      end
    end

    def convert_one(value, subject)
      return Values.public_send(@conversion, value, @function) if @conversion
      return integer(value, subject) if INTEGERS.key?(@kind)

      case @kind
      when "Bundle" then value.is_a?(Hash) ? Bundle.from_hash(value) : expect(value, Bundle)
      when "Subscript" then Subscripts.from(value, subject)
      else convert_plain(value)
      end
    end

    def convert_plain(value)
      case @kind
      when "utf8" then text(value.is_a?(Symbol) ? value.name : expect(value, String))
      when "filename" then File.path(value)
      when "double", "float" then expect(value, Numeric).to_f
      when "boolean", "void", "Variant" then value
      else @type.enum? ? enum(value) : expect(value, @type.ruby_class)
      end
    end

    # Binary Strings are taken to be UTF-8 already.
    def text(value)
      value = value.encode("UTF-8") unless value.encoding in Encoding::UTF_8 | Encoding::BINARY
      raise ArgumentError, "#{@function}: #{@name} contains a null byte" if value.include?("\0")

      value
    end

    def integer(value, subject)
      if subject && @axis && (value.is_a?(Symbol) || value.is_a?(String))
        return subject.find_axis(value)
      end
      return value if INTEGERS[@kind].cover?(expect(value, Integer))

      raise RangeError, "#{@function}: #{@name} is #{value}, which is out of range for #{@kind}"
    end

    def enum(value)
      return value if value.is_a?(@type.ruby_class)

      @choices ||= @type.ruby_class.values.to_h { [_1.nick.tr("-", "_").to_sym, _1] }
      @choices.fetch(value) do
        raise ArgumentError,
              "#{@function}: #{@name} is #{value.inspect}, not one of #{@choices.keys}"
      end
    end

    def expect(value, type)
      return value if value.is_a?(type)

      raise TypeError, "#{@function}: expected #{type} for #{@name}, but found #{value.class}"
    end
  end
  private_constant :Parameter
end
