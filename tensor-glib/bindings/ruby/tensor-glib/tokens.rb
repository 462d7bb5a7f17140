# frozen_string_literal: true

require_relative "native"

module GTensor
  # Who owns the backward rules that are written in Ruby. A rule may refer to its own result, as a
  # layer's method does when the layer keeps its output, and a block does to every variable around
  # it. If C owned the rule, the collector could never see that cycle. So each tensor that depends
  # on a rule owns it, through the tokens that gtensor_take_rule_token describes:
  #
  #   layer -> output -> token -> rule -> layer
  #
  # Tensors and tokens on that path are watched: see io/exchange/ruby.c. So a rule also lives on
  # while a tensor that needs it is known only to C.
  module Tokens
    TAKE = Native.function("gtensor_take_rule_token", [:uintptr_t], :uintptr_t)
    WATCH = Native.function("gtensor_private_watch", [:uintptr_t], :void)
    MARKER_TYPE = Native.function("gtensor_private_get_marker_type", [], :uintptr_t)
    IS_A = Native.function("g_type_check_instance_is_a", %i[uintptr_t size_t], :int)
    NEW_DATA = Native.function("rb_data_typed_object_wrap", [:uintptr_t] * 3, :uintptr_t)

    @started = false

    class << self
      # Until the first rule, no result needs adopt, and the collector has nothing to mark.
      def start
        add_marker unless @started
        @started = true
      end

      # Makes the tensors that a call gave own the rules that they depend on.
      def adopt(result)
        return result unless @started

        case result
        when Tensor then take_from(result)
        when Array then result.each { adopt(_1) } if result.first in Tensor
        end
        result
      end

      # Gives the tensor's token, or nil if it has none left to take.
      def take_from(tensor)
        # Between taking a token and keeping it, an exception would lose rules that others need.
        Thread.handle_interrupt(Object => :never) do
          take_next(tensor)&.tap do |token|
            watch(tensor)
            waiting = [token]
            take_all(waiting.pop, waiting) until waiting.empty?
          end
        end
      end

      # Unlike an instance variable, this also pins +value+, and isn't copied by dup.
      def keep(owner, value) = Native::ADD_RELATIVE.call(Fiddle.dlwrap(owner), Fiddle.dlwrap(value))

      private

      # Makes a hidden object whose mark function, which every collection calls, is in C.
      def add_marker
        # The collector can't see the object while its address is an Integer.
        was_disabled = GC.disable
        Native::KEEP_FOR_EVER.call(NEW_DATA.call(0, Native::MARK_WRAPPER, MARKER_TYPE.call))
      ensure
        GC.enable if was_disabled == false
      end

      def watch(object)
        Native.pin(object)
        WATCH.call(Native.address(object))
      end

      def take_all(token, found)
        while (upstream = take_next(token))
          found << upstream
        end
      end

      # It passes over the tensor that a rule's token begins with.
      def take_next(owner)
        address = TAKE.call(Native.address(owner))
        return if address.zero?
        return Native.take(address).tap { own(owner, _1) } unless tensor?(address)

        Native::UNREF.call(address)
        take_next(owner)
      end

      def tensor?(address) = IS_A.call(address, Tensor.gtype.to_i) != 0

      def own(owner, token)
        watch(token)
        keep(owner, token)
      end
    end
  end
  private_constant :Tokens
end
