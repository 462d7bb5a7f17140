# frozen_string_literal: true

require_relative "cancellables"
require_relative "native"

module GTensor
  # Stands in for a Worker when Ruby refuses a new thread, as it does while the process exits and
  # when memory is short. The call runs on the caller's thread, and so its callbacks run above the
  # library's frames, which no longjmp may cross. Whatever leaves a callback is therefore caught
  # here, cancels the call, and is raised once C has returned.
  class Inline
    # The call that this fiber is making, if C is at work on it.
    def self.current = Thread.current[:gtensor_inline]

    # Runs the body of a callback. What leaves it fails the current call.
    def self.guard(&)
      failure = Native.failure_of(&) or return
      current ? current.fail_with(failure) : warn(failure.full_message)
    end

    # The library's interrupt function. Running any Ruby code lets Ctrl-C and traps take effect.
    POLL = Native.callback([Fiddle::TYPE_UINTPTR_T], Fiddle::TYPE_INT) do
      guard { current }
      0
    end

    def initialize(cancellable)
      @cancellable = Cancellables.following(cancellable)
    end

    # As Worker#run.
    def run
      enter
      Cancellables.with_current(@cancellable) { yield @cancellable }
    ensure
      leave
      raise @failure, cause: @failure.cause if @failure
    end

    # As Worker#ask. The block may use the library, which replaces the interrupt function.
    def ask
      return false if @failure

      leave
      yield
      true
    ensure
      enter
    end

    def fail_with(exception)
      @failure ||= exception
      @cancellable.cancel
    end

    private

    def enter
      Thread.current[:gtensor_inline] = self
      Native::SET_INTERRUPT.call(POLL.to_i, 0, 0)
    end

    def leave
      Native::SET_INTERRUPT.call(0, 0, 0)
      Thread.current[:gtensor_inline] = nil
    end
  end
  private_constant :Inline
end
