# frozen_string_literal: true

require_relative "native"

module GTensor
  # Gives each fiber its own scopes and gradient mode, which C keeps for a whole thread. When a
  # fiber calls the library after another has, the other's state is set aside and its own put back.
  module Fibers
    IS_RECORDING = Native.function("gtensor_is_grad_enabled", [], :int)
    SET_RECORDING = Native.function("gtensor_set_grad_enabled", [:int], :int)
    SUSPEND = Native.function("gtensor_scope_suspend", [:uintptr_t], :void)
    RESUME = Native.function("gtensor_scope_resume", [:uintptr_t], :void)

    # A fiber's open scopes, outermost first, and its gradient mode when it was last set aside.
    State = Struct.new(:scopes, :recording) do
      def suspend
        self.recording = IS_RECORDING.call
        scopes.reverse_each { SUSPEND.call(Native.address(_1)) }
      end

      def resume
        SET_RECORDING.call(recording)
        scopes.each { RESUME.call(Native.address(_1)) }
      end
    end

    @last_caller = nil

    class << self
      # Gives C the state of the running fiber. Every call of the library starts with this.
      def enter
        switch unless Fiber.current.equal?(@last_caller)
      end

      def scopes = state.scopes

      # Asks C directly, without #enter, because on a worker thread C has set the mode itself.
      def recording? = IS_RECORDING.call != 0

      def with_recording(enabled)
        was_enabled = GTensor.set_grad_enabled(enabled)
        yield
      ensure
        GTensor.set_grad_enabled(was_enabled) unless was_enabled.nil?
      end

      private

      # The state isn't kept in Thread.current[], which some frameworks copy to the fibers and
      # threads that they start.
      def state
        Fiber.current.instance_variable_get(:@gtensor_state) ||
          Fiber.current.instance_variable_set(:@gtensor_state, State.new([], 1))
      end

      def switch
        Thread.handle_interrupt(Object => :never) do
          previous = Thread.current.thread_variable_get(:gtensor_state)
          unless previous.equal?(state)
            previous&.suspend
            Thread.current.thread_variable_set(:gtensor_state, state).resume
          end
          @last_caller = Fiber.current
        end
      end
    end
  end
  private_constant :Fibers
end
