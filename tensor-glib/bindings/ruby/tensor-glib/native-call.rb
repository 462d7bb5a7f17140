# frozen_string_literal: true

require_relative "native"
require_relative "packing"
require_relative "type"

module GTensor
  # Calls a function that has a GError through Fiddle, where Ruby-GNOME won't do. Ruby-GNOME has no
  # stable way to release Ruby's global lock, and raises NotImplementedError for an array of
  # tensors, such as the result of split.
  class NativeCall
    # Fiddle's type and Array#pack's directive for each kind of value.
    NUMBERS = {
      "boolean" => [:int, "i"], "double" => [:double, "d"], "float" => [:float, "f"],
      "int32" => [:int, "i"], "int64" => [:int64_t, "q"], "uint32" => [-Fiddle::TYPE_INT, "I"],
      "uint64" => [-Fiddle::TYPE_INT64_T, "Q"]
    }.freeze
    POINTER = [:uintptr_t, "J"].freeze
    Packed = Struct.new(:buffer, :n_items)
    NOTHING = GObjectIntrospection::Transfer::NOTHING

    # Whether a NativeCall can make this call. It can't for a getter whose result the caller doesn't
    # own, nor for a function that gives names or exchanges raw pointers or variants.
    def self.supports?(info, parameters)
      info.flags.throws? && !info.is_a?(GObjectIntrospection::ConstructorInfo) &&
        parameters.none? { _1.type.opaque? } && lifts?(Type.new(info.return_type), info.caller_owns)
    end

    def self.lifts?(result, transfer)
      result.plain? || !(transfer == NOTHING || result.strings? || result.opaque?)
    end
    private_class_method :lifts?

    def initialize(info, parameters)
      @types = parameters.map(&:type)
      @result = Type.new(info.return_type)
      @method = info.is_a?(GObjectIntrospection::MethodInfo)
      # C gives the length of a list, further tensors and the GError through pointers to cells.
      places = info.args.each_index.select { info.args[_1].direction.nick == "out" }
      @cells = [*places, info.n_args].map { @method ? _1 + 1 : _1 }
      @functions = [true, false].to_h { [_1, declare(info.symbol, _1)] }
    end

    def gives_list? = @result.list?

    # Packs the lists of numbers among the values, which #call would otherwise do. That can take
    # long, and only on the caller's thread can it be interrupted.
    def prepare(values)
      @types.zip(values).map do |type, value|
        type.list? && NUMBERS.key?(type.kind) ? pack(type, value) : value
      end
    end

    # Nothing is collected before C returns: the caller holds the values, and this frame the
    # buffers.
    def call(receiver, values, need_gvl:)
      buffers = []
      cells = Native.buffer("\0" * (Native::WORD * @cells.size))
      arguments = @method ? [Native.address(receiver)] : []
      @types.zip(values) { |type, value| arguments.concat(lower(type, value, buffers)) }
      @cells.each_with_index { |place, i| arguments.insert(place, cells.to_i + (i * Native::WORD)) }
      # An exception from another thread waits until the result has an owner.
      Thread.handle_interrupt(Object => :never) do
        lift(@functions[need_gvl].call(*arguments), cells)
      end
    end

    # Completes the result of #call. As with #prepare, making an Array of numbers is left for the
    # caller's thread.
    def finish(result)
      return result unless gives_list? && result.is_a?(Fiddle::Pointer)

      Packing.unpack(result, layout(@result).last).tap { result.call_free }
    end

    private

    def layout(type) = NUMBERS.fetch(type.enum? ? "int32" : type.kind, POINTER)

    def declare(symbol, need_gvl)
      types = @types.flat_map { _1.list? ? %i[uintptr_t size_t] : layout(_1).first }
      types.unshift(:uintptr_t) if @method
      @cells.each { types.insert(_1, :uintptr_t) }
      Native.function(symbol, types, (@result.plain? ? layout(@result) : POINTER).first, need_gvl:)
    end

    def lower(type, value, buffers)
      return [lower_one(type, value, buffers)] unless type.list?

      list = value.is_a?(Packed) ? value : pack(type, value.map { lower_one(type, _1, buffers) })
      [buffers.push(list.buffer).last.to_i, list.n_items]
    end

    def pack(type, items)
      Packed.new(Native.buffer(Packing.pack(items, layout(type).last)), items.size)
    end

    def lower_one(type, value, buffers)
      return value ? 1 : 0 if type.kind == "boolean"

      case value
      when Numeric then value
      when String then store("#{value.b}\0", buffers)
      else type.enum? ? value.to_i : Native.address(value)
      end
    end

    def store(bytes, buffers) = buffers.push(Native.buffer(bytes)).last.to_i

    def lift(result, cells)
      *outputs, error = Array.new(@cells.size) { Native.read(cells, _1) }
      raise Native.exception(cells + (outputs.size * Native::WORD)) unless error.zero?
      return lift_list(result, outputs.first) if @result.list?

      outputs.empty? ? lift_one(result) : [lift_one(result), *outputs.map { Native.take(_1) }]
    end

    def lift_one(result)
      case @result.kind
      when "boolean" then result != 0
      when "double" then result
      when "Bytes", "Scalar" then Native.take_boxed(@result.ruby_class, result)
      when "utf8"
        Fiddle::Pointer.new(result).to_s.force_encoding("UTF-8").tap { Native::FREE.call(result) }
      else Native.take(result)
      end
    end

    def lift_list(address, length)
      size = length * [0].pack(layout(@result).last).bytesize
      list = Fiddle::Pointer.new(address, size, Native::FREE.to_i)
      @result.kind == "Tensor" ? finish(list).map { Native.take(_1) } : list
    end
  end
  private_constant :NativeCall
end
