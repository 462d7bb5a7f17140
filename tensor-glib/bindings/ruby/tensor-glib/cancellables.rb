# frozen_string_literal: true

require_relative "native"

module GTensor
  # The layer stops a call through a cancellable of its own, and never cancels the user's.
  module Cancellables
    CURRENT = Native.function("g_cancellable_get_current", [], :uintptr_t)
    IS_CANCELLED = Native.function("g_cancellable_is_cancelled", [:uintptr_t], :int)
    CANCEL = Fiddle::Handle::DEFAULT["g_cancellable_cancel"]
    CONNECT = Native.function("g_signal_connect_object",
                              %i[uintptr_t voidp uintptr_t uintptr_t int], :long)
    PUSH = Native.function("g_cancellable_push_current", [:uintptr_t], :void)
    POP = Native.function("g_cancellable_pop_current", [:uintptr_t], :void)
    SIGNAL = Native.buffer("cancelled\0")

    # A new cancellable that is cancelled along with the given one, which may be nil, and with the
    # thread's current one.
    def self.following(cancellable)
      Gio::Cancellable.new.tap do |follower|
        [Native.address(cancellable), CURRENT.call].reject(&:zero?).each do |leader|
          CONNECT.call(leader, SIGNAL, CANCEL, Native.address(follower),
                       GLib::ConnectFlags::SWAPPED.to_i)
          follower.cancel unless IS_CANCELLED.call(leader).zero?
        end
      end
    end

    # Runs the block with the cancellable as the thread's current one, which every call obeys.
    def self.with_current(cancellable)
      address = Native.address(cancellable)
      PUSH.call(address)
      yield
    ensure
      POP.call(address)
    end
  end
  private_constant :Cancellables
end
