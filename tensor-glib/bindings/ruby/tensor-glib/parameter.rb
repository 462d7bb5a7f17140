# frozen_string_literal: true

require_relative "defaults"
require_relative "subscripts"
require_relative "values"

module GTensor
  # One parameter of a function: its default, and how a Ruby value becomes what C takes.
  class Parameter
    AXES = %i[axis axes axis1 axis2 sources].freeze
    CONVERSIONS = {
      "DataType" => :data_type, "Device" => :device, "Expression" => :expression,
      "Scalar" => :scalar, "Tensor" => :tensor
    }.freeze
    # Ruby-GNOME lets a negative number wrap round, and truncates a Float.
    INTEGERS = {
      "int32" => -(2**31)...(2**31), "int64" => -(2**63)...(2**63), "uint16" => 0...(2**16),
      "uint32" => 0...(2**32), "uint64" => 0...(2**64)
    }.freeze

    attr_reader :name, :kind

    def initialize(function, info)
      @function = function
      @name = info.name.to_sym
      @nullable = info.may_be_null?
      @list = info.type.tag.nick == "array"
      type = @list ? info.type.get_param_type(0) : info.type
      @kind = type.tag.nick == "interface" ? type.interface.name : type.tag.nick
      @enum = type.tag.nick == "interface" && type.interface.is_a?(GObjectIntrospection::EnumInfo)
    end

    def list? = @list

    def default
      return if @nullable && !@list

      Defaults.fetch(@function, @name) { raise ArgumentError, "#{@function}: #{@name} is missing" }
    end

    # Axes are named as those of the subject are.
    def convert(value, subject)
      return @list ? [] : nil if value.nil? && @nullable
      return convert_one(value, subject) unless @list

      (value.is_a?(Array) ? value : [value]).map { |item| convert_one(item, subject) }
    end

    private

    def convert_one(value, subject)
      case @kind
      when *CONVERSIONS.keys then Values.public_send(CONVERSIONS[@kind], value, @function)
      when "Bundle" then value.is_a?(Hash) ? Bundle.from_hash(value) : value
      when "Subscript" then Subscripts.from(value, subject)
      else convert_plain(value, subject)
      end
    end

    def convert_plain(value, subject)
      case @kind
      when "utf8" then value.is_a?(Symbol) ? value.name : expect(value, String)
      when "filename" then File.path(value)
      when "double", "float" then expect(value, Numeric).to_f
      when *INTEGERS.keys then integer(value, subject)
      else @enum ? enum(value) : value
      end
    end

    def integer(value, subject)
      if subject && AXES.include?(@name) && (value.is_a?(Symbol) || value.is_a?(String))
        return subject.find_axis(value)
      end
      return value if INTEGERS[@kind].cover?(expect(value, Integer))

      raise RangeError, "#{@function}: #{@name} is #{value}, which is out of range for #{@kind}"
    end

    def enum(value)
      type = GTensor.const_get(@kind)
      return value if value.is_a?(type)

      choices = type.values.to_h { |choice| [choice.nick.tr("-", "_").to_sym, choice] }
      choices.fetch(value) do
        raise ArgumentError,
              "#{@function}: #{@name} is #{value.inspect}, not one of #{choices.keys}"
      end
    end

    def expect(value, type)
      return value if value.is_a?(type)

      raise TypeError, "#{@function}: expected #{type} for #{@name}, but found #{value.class}"
    end
  end
  private_constant :Parameter
end
