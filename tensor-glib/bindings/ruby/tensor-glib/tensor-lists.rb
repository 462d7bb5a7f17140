# frozen_string_literal: true

require_relative "native"

module GTensor
  # Calls a function that returns an array of tensors, such as split. Ruby-GNOME 3.4 can't free
  # such an array and raises NotImplementedError, so these calls go through Fiddle.
  class TensorLists
    # Fiddle's type and Array#pack's directive. Anything else is an enumeration.
    TYPES = {"int64" => [:int64_t, "q"], "int32" => [:int, "i"],
             **%w[Tensor AsyncResult Cancellable utf8].to_h { [_1, [:uintptr_t, "J"]] }}.freeze

    def self.returned_by?(info)
      type = info.return_type
      item = type.tag.nick == "array" && type.get_param_type(0)
      item && item.tag.nick == "interface" && item.interface.name == "Tensor"
    end

    def initialize(info, parameters)
      @parameters = parameters
      @method = info.is_a?(GObjectIntrospection::MethodInfo)
      types = parameters.flat_map { |each| each.list? ? %i[voidp size_t] : type_of(each).first }
      types.unshift(:uintptr_t) if @method
      @length_place = info.return_type.array_length + (@method ? 1 : 0)
      types.insert(@length_place, :voidp)
      @function = Native.function(info.symbol, [*types, :voidp], :voidp)
      @free = Native.function("gtensor_list_free", [:voidp], :void)
    end

    def call(receiver, values)
      values = values.map { |value| with_c_strings(value) }
      length, error = Array.new(2) { Native.buffer([0].pack("J")) }
      list = @function.call(*lower_all(receiver, values).insert(@length_place, length), error)
      raise Native.exception(error) if list.null?

      Array.new(Native.read(length)) { |i| Native.object(Native.read(list, i)) }
    ensure
      @free.call(list) if list
    end

    private

    def type_of(parameter) = TYPES.fetch(parameter.kind, TYPES["int32"])

    # The caller holds these until C returns.
    def with_c_strings(value)
      return value.map { |item| with_c_strings(item) } if value.is_a?(Array)
      return value unless value.is_a?(String)
      raise ArgumentError, "string contains null byte" if value.include?("\0")

      Native.buffer("#{value.encode('UTF-8')}\0")
    end

    def lower_all(receiver, values)
      arguments = @parameters.zip(values).flat_map { |parameter, value| lower(parameter, value) }
      @method ? [word(receiver), *arguments] : arguments
    end

    def lower(parameter, value)
      return [word(value)] unless parameter.list?

      [Native.buffer(value.map { word(_1) }.pack("#{type_of(parameter).last}*")), value.size]
    end

    def word(value)
      case value
      when GLib::Object then Native.address(value)
      when true, false then value ? 1 : 0
      else value.to_i
      end
    end
  end
  private_constant :TensorLists
end
