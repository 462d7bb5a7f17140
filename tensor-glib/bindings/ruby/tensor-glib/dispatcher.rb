# frozen_string_literal: true

require_relative "direct"
require_relative "forecast"
require_relative "inline"
require_relative "native-call"
require_relative "sources"
require_relative "worker"

module GTensor
  # Chooses the thread that each call of one function runs on.
  #
  # A long call belongs on a Worker, where it can be stopped and other threads run. A short one
  # belongs on the caller's thread, with the global lock: a worker costs several times as much, and
  # far more while another thread is busy, since each handover of the lock then takes 100 ms.
  #
  # The choice is a Forecast's guess. If a call on the caller's thread turns out to be long, it is
  # cancelled after 50 ms, which changes nothing, and starts again on a worker.
  class Dispatcher
    # Apart from those that read or write a file, these classes' functions only keep records.
    BOOKKEEPING = /\Agtensor_(bundle|program_builder|reader|writer)_/

    # An interrupt function that runs no Ruby. The library first asks it after 50 ms.
    ALWAYS_STOP = Fiddle::Handle::DEFAULT["gtensor_private_always_stop"]

    def initialize(info, parameters, raw)
      @raw = raw
      @parameters = parameters
      @direct = Direct.for(info)
      @native = NativeCall.new(info, parameters) if NativeCall.supports?(info, parameters)
      @cancellable = parameters.index { _1.kind == "Cancellable" }
      @route = @native ? choose_route(info, parameters) : :here
      @forecast = Forecast.new(parameters)
    end

    # The values are those of Parameter#convert.
    def call(receiver, values)
      return unguessed(receiver, values) unless @route == :guess

      begin
        # C counts elements much faster, and so decides for the smallest calls.
        result = @direct ? @direct.call(receiver, values, @forecast.limit) : Direct::DECLINED
        return result unless Direct::DECLINED.equal?(result)

        size = @forecast.measure(receiver, values)
        return briefly(receiver, values, size) if @forecast.short?(size)
      rescue Gio::IOError::Cancelled
        @forecast.was_wrong(size ||= @forecast.measure(receiver, values))
      end
      on_worker(receiver, values, size)
    end

    # Makes the objects that Parameter#convert left to Direct, for a call that goes another way.
    def box(values)
      @parameters.zip(values).map do |parameter, value|
        case parameter.kind
        when "Subscript" then Subscripts.box(value)
        when "Scalar" then value && Values.scalar(value, parameter.name)
        when "Tensor" then Values.box_literals(value)
        else value
        end
      end
    end

    private

    def choose_route(info, parameters)
      return :here if info.name.end_with?("_finish")
      # Such a function may call back into Ruby, or have done part of its work when it is cancelled.
      return :worker if info["repeatable"] == "false"
      return :worker if parameters.any? { _1.kind == "FileOptions" }
      return :guess unless info.symbol.match?(BOOKKEEPING)

      @cancellable ? :worker : :here
    end

    def unguessed(receiver, values)
      @route == :worker ? on_worker(receiver, values) : here(receiver, values, false)
    end

    def briefly(receiver, values, size)
      return here(receiver, values, true) if size < Forecast::LARGE

      @forecast.timed(size) { here(receiver, values, true) }
    end

    # A brief call is cancelled if it turns out to be long.
    def here(receiver, values, brief)
      return @direct.call(receiver, values, (Direct::ANY_SIZE if brief)) if @direct

      values = box(values)
      return introspected(receiver, values) unless brief

      begin
        Native::SET_INTERRUPT.call(ALWAYS_STOP, 0, 0)
        introspected(receiver, values)
      ensure
        Native::SET_INTERRUPT.call(0, 0, 0)
      end
    end

    def introspected(receiver, values)
      return @raw.bind_call(receiver, *values) unless @native&.gives_list?

      @native.finish(@native.call(receiver, values, need_gvl: true))
    end

    def on_worker(receiver, values, size = nil)
      need_gvl = Sources.need_gvl?(receiver, *values)
      values = @native.prepare(box(values))
      result = run_long(@cancellable && values[@cancellable]) do |cancellable|
        values[@cancellable] = cancellable if @cancellable
        next @native.call(receiver, values, need_gvl:) unless size

        @forecast.timed(size) { @native.call(receiver, values, need_gvl:) }
      end
      @native.finish(result)
    end

    def run_long(cancellable, &)
      begin
        return Worker.new(cancellable).run(&)
      rescue Worker::NoThread
        # The call is made below, so that its errors don't have this one as their cause.
      end
      Inline.new(cancellable).run(&)
    end
  end
  private_constant :Dispatcher
end
