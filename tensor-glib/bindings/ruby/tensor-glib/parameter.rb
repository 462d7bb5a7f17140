# frozen_string_literal: true

require_relative "names"
require_relative "subscripts"
require_relative "type"
require_relative "values"

module GTensor
  # One parameter of a function: its default, and how a Ruby value becomes what C takes.
  # The default, and whether it is an axis, are attributes in the typelib.
  class Parameter
    WORDS = {"true" => true, "false" => false, "[]" => [].freeze}.freeze
    # The method that converts each kind of value.
    CONVERSIONS = {
      "Bundle" => :bundle, "Bytes" => :bytes, "DataType" => :data_type, "Device" => :device,
      "Expression" => :expression, "Scalar" => :scalar, "Subscript" => :subscript,
      "Tensor" => :tensor, "Variant" => :unchanged, "boolean" => :flag, "double" => :float,
      "filename" => :path, "float" => :float, "int32" => :integer, "int64" => :integer,
      "uint16" => :integer, "uint32" => :integer, "uint64" => :integer, "utf8" => :text,
      "void" => :unchanged
    }.freeze
    ADVICE = "; call item for its number, or put several tensors in an Array"

    attr_reader :name, :type, :kind

    def initialize(function, info)
      @function = function
      @name = info.name.to_sym
      @nullable = info.may_be_null?
      @type = Type.new(info.type)
      @list = @type.list?
      @kind = @type.kind
      @conversion = CONVERSIONS.fetch(@kind) { @type.enum? ? :enum : :instance }
      @unsigned = @kind.start_with?("uint")
      @n_bits = @kind[/\d+/].to_i - (@unsigned ? 0 : 1)
      @axis = info["kind"]&.include?("axis")
      @default = info["default"]&.then { parse_default(_1) }
    end

    def list? = @list
    def optional? = !@default.nil? || (@nullable && !@list)

    def default
      return if @nullable && !@list

      @default.nil? ? raise(ArgumentError, "#{@function}: #{@name} is missing") : @default
    end

    # Checks a value, and gives it as Direct takes it: a number that stands for a tensor or a scalar
    # stays a number. The name of an axis is looked up in `subject`, the call's first tensor.
    def convert(value, subject)
      return @list ? [] : nil if @nullable && value.nil?

      @list ? list(value, subject) : __send__(@conversion, value, subject)
    end

    private

    # A bare word names a type or a member of an enumeration.
    def parse_default(text)
      WORDS.fetch(text) do
        Integer(text, exception: false) || Float(text, exception: false) || text.to_sym
      end
    end

    def list(value, subject)
      return value.map { |item| __send__(@conversion, item, subject) } if value.is_a?(Array)
      return list(Names.axes(value, @function), subject) if @axis && value.is_a?(Range)

      [__send__(@conversion, value, subject)]
    end

    def tensor(value, _)
      value.is_a?(Tensor) || Values.plain?(value) ? value : Values.tensor(value, @function)
    end

    def scalar(value, _) = Values.plain?(value) ? value : Values.scalar(value, @function)

    def bundle(value, _) = value.is_a?(Hash) ? Bundle.from_hash(value) : expect(value, Bundle)
    def bytes(value, _) = Values.bytes(value, @function)
    def data_type(value, _) = Names.data_type(value, @function)
    def device(value, _) = Names.device(value, @function)
    def expression(value, _) = Values.expression(value, @function)
    def float(value, _) = value.is_a?(Numeric) ? value.to_f : expect(value, Numeric)
    def instance(value, _) = expect(value, @type.ruby_class)
    def path(value, _) = File.path(value)
    def subscript(value, subject) = Subscripts.convert(value, subject)
    def unchanged(value, _) = value

    # Ruby would take 0, a further axis or the name of an algorithm for true.
    def flag(value, _)
      case value
      when true then true
      when false, nil then false
      else raise TypeError, "#{@function}: #{@name} is true or false, not #{value.class}"
      end
    end

    # Binary Strings are taken to be UTF-8 already.
    def text(value, _)
      value = value.is_a?(Symbol) ? value.name : expect(value, String)
      value = value.encode("UTF-8") unless value.ascii_only? || value.encoding == Encoding::BINARY
      raise ArgumentError, "#{@function}: #{@name} contains a null byte" if value.include?("\0")

      value
    end

    # Ruby-GNOME would let a negative number wrap round, and truncate a Float.
    def integer(value, subject)
      return named_axis(value, subject) unless value.is_a?(Integer)
      return value if value.bit_length <= @n_bits && !(@unsigned && value.negative?)

      raise RangeError, "#{@function}: #{@name} is #{value}, which is out of range for #{@kind}"
    end

    def named_axis(value, subject)
      named = subject && @axis && (value.is_a?(Symbol) || value.is_a?(String))
      named ? Names.axis(value, subject) : expect(value, Integer)
    end

    def enum(value, _)
      return value.to_i if value.is_a?(@type.ruby_class)

      @choices ||= @type.ruby_class.values.to_h { [_1.nick.tr("-", "_").to_sym, _1.to_i] }
      @choices.fetch(value) do
        raise ArgumentError,
              "#{@function}: #{@name} is #{value.inspect}, not one of #{@choices.keys}"
      end
    end

    def expect(value, type)
      return value if value.is_a?(type)

      advice = ADVICE if value.is_a?(Tensor) && type <= Numeric
      raise TypeError,
            "#{@function}: expected #{type} for #{@name}, but found #{value.class}#{advice}"
    end
  end
  private_constant :Parameter
end
