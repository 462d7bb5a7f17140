# frozen_string_literal: true

require_relative "cancellables"
require_relative "sources"

module GTensor
  # A call of an _async function, from its start until its _finish function has the result.
  class AsyncCall
    # Ruby-GNOME doesn't keep a class method's block alive, nor the arguments' signal handlers.
    # A Hash by identity also keeps its keys, which are those blocks, from moving.
    UNDER_WAY = {}.compare_by_identity

    # The call that gave a Gio::AsyncResult.
    def self.of(result) = result.instance_variable_get(:@gtensor_call)

    # The calls that report their progress to these options.
    def self.using(options) = UNDER_WAY.values.select { |call| call.sources.any?(options) }

    attr_reader :sources

    # The last value is the cancellable.
    def initialize(receiver, values)
      @receiver = receiver
      @sources = Sources.of(receiver, *values)
      @values = [*values[...-1], Cancellables.following(values.last)]
    end

    def start(raw, &callback)
      done = proc do |source, result|
        UNDER_WAY.delete(done)
        result.instance_variable_set(:@gtensor_call, self)
        Sources.keep(result, @sources)
        callback.call(source, result)
      end
      UNDER_WAY[done] = self
      started = raw.bind_call(@receiver, *@values, &done) || true
      nil
    ensure
      UNDER_WAY.delete(done) unless started
    end

    def failed? = !@failure.nil?

    # Cancels the call. Its _finish function raises the exception.
    def fail_with(exception)
      @failure ||= exception
      @values.last.cancel
    end

    def raise_failure = (raise @failure if @failure)
  end
  private_constant :AsyncCall
end
