# frozen_string_literal: true

require_relative "native"
require_relative "type"

module GTensor
  # Calls a function on the caller's thread, through io/exchange/ruby-call.c. That takes a fraction
  # of Ruby-GNOME's time, and makes literals, scalars and subscripts without a Ruby object for each.
  #
  # C is told the function's signature as a letter for the result, and then one for each parameter.
  # It trusts the values, so they must be what Parameter#convert gives. Besides the letters in the
  # tables below, there are these:
  #
  #   o  an object that stays the giver's      S  a shape, or other int64s that stay the giver's
  #   O  an object that the caller takes over  >  where to put a further tensor
  #   n  a scalar, given as its Ruby number    #  where to put the length of the result
  class Direct
    PARAMETERS = {
      "boolean" => "b", "double" => "d", "int32" => "i", "int64" => "q", "utf8" => "z",
      "Scalar" => "s", "Subscript" => "x", "Tensor" => "t"
    }.freeze
    LISTS = {"double" => "D", "int32" => "I", "int64" => "Q", "utf8" => "Z", "Tensor" => "T"}.freeze
    RESULTS = {
      "boolean" => "b", "double" => "d", "int32" => "i", "int64" => "q", "uint64" => "u"
    }.freeze
    # C has room for this many.
    MAX_PARAMETERS = 12
    DECLINED = self
    ANY_SIZE = Float::INFINITY

    define = Native.function("gtensor_private_define_methods", [:uintptr_t] * 4, :int)
    if define.call(*[self, nil, true, false].map { Fiddle.dlwrap(_1) }).zero?
      raise LoadError, "tensor-glib needs functions that this Ruby or Ruby-GNOME doesn't export"
    end

    class << self
      # Gives nil if a parameter or the result is of a kind that has no letter.
      def for(info)
        return if info.is_a?(GObjectIntrospection::ConstructorInfo)

        letters = parameter_letters(info.args)
        method = info.is_a?(GObjectIntrospection::MethodInfo)
        letters.unshift(info.symbol == "gtensor_#{info.name}" ? "t" : "o") if method
        return unless letters.size.between?(1, MAX_PARAMETERS)

        letters.unshift(result_letter(info))
        new(info.symbol, letters.join, method:) if letters.all?
      end

      private

      def parameter_letters(arguments)
        lengths = arguments.select { _1.type.tag.nick == "array" }.map { _1.type.array_length }
        arguments.each_with_index.reject { |_, place| lengths.include?(place) }.map do |each, place|
          each.direction.nick == "in" ? input_letter(each, place) : output_letter(each)
        end
      end

      def input_letter(argument, place)
        return unless argument.ownership_transfer.nick == "nothing"

        type = Type.new(argument.type)
        return list_input_letter(argument, type, place) if type.list?

        PARAMETERS.fetch(type.kind) { type.enum? ? "i" : ("o" if type.object?) }
      end

      # The lengths of a shape multiply, when C counts the elements of a call.
      def list_input_letter(argument, type, place)
        return unless argument.type.array_length == place + 1

        argument.name == "shape" && type.kind == "int64" ? "S" : LISTS[type.kind]
      end

      # An integer is taken for the length of the result. See #result_letter.
      def output_letter(argument)
        type = Type.new(argument.type)
        return if type.list?

        {"Tensor" => ">", Type::SIZE => "#"}[type.kind]
      end

      def result_letter(info)
        type = Type.new(info.return_type)
        owner = info.caller_owns.nick
        return list_letter(info, type, owner) if type.list?
        return if info.out_args.any? { Type.new(_1.type).kind != "Tensor" }
        return RESULTS[type.kind] unless type.object?

        owner == "nothing" ? "o" : "O"
      end

      def list_letter(info, type, owner)
        return unless info.args.count { _1.direction.nick != "in" } == 1

        {%w[Tensor everything] => "T", %w[int64 nothing] => "S"}[[type.kind, owner]]
      end
    end

    def initialize(symbol, signature, method: true)
      @address = Fiddle::Handle::DEFAULT[symbol]
      @signature = signature.freeze
      @method = method
    end

    # For a function of one value, such as a getter.
    def get(value) = Direct.invoke(@address, @signature, nil, value)

    # A call that has a limit is cancelled after 50 ms. If its arguments have as many elements as
    # the limit, it doesn't start, and gives DECLINED.
    def call(receiver, values, limit = nil)
      return Direct.invoke(@address, @signature, limit, *values) unless @method

      Direct.invoke(@address, @signature, limit, receiver, *values)
    end
  end
  private_constant :Direct
end
