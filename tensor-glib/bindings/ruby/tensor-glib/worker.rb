# frozen_string_literal: true

require_relative "cancellables"
require_relative "fibers"

module GTensor
  # Runs one call of the library on a thread of its own, while the caller waits in plain Ruby.
  #
  # Ruby leaves code by longjmp, which must not cross the library's frames, and on the main thread
  # a signal can cause one in any Ruby code, even a callback's. So the C frames are on the worker's
  # stack, which no interrupt reaches, and the user's callbacks are sent back to the caller. However
  # the caller then leaves, by Ctrl-C, a timeout, a callback's exception or throw, it cancels the
  # call on its way out, and waits for C to let go of the arguments.
  class Worker
    NEW_SCOPE = Native.function("gtensor_scope_new", [], :uintptr_t)

    # The job hasn't begun, since Ruby gave no thread for it, or ended that thread to exit.
    class NoThread < StandardError; end

    # The worker whose thread this is, if any.
    def self.current = Thread.current[:gtensor_worker]

    # The job also stops when the user's cancellable, which may be nil, is cancelled.
    def initialize(cancellable)
      @cancellable = Cancellables.following(cancellable)
      # The worker sends blocks to call. The caller answers true, or closes the queue as it leaves.
      @requests = Queue.new
      @answers = Queue.new
    end

    # Yields on the worker, with the cancellable for the call, and gives the block's value.
    def run(&)
      begin
        start(&)
        serve
      ensure
        stop
        adopt_tensors if @scope
      end
      raise NoThread unless @scope || @failure
      return @result unless @failure

      @failure.set_backtrace(caller)
      raise @failure
    end

    # On the worker: has the caller run the block, in the worker's gradient mode. False if the
    # caller left instead, and then the call has been cancelled.
    def ask(&block)
      recording = Fibers.recording?
      @requests << -> { Fibers.with_recording(recording, &block) }
      wait_for_answer
    end

    private

    def start(&job)
      recording = Fibers.recording?
      # A new thread inherits this mask, so even a kill that comes before its first line must wait.
      Thread.handle_interrupt(Object => :never) do
        @thread = Thread.new { work(recording, job) }
        Thread.new { stop_at_exit } if Fiber.current_scheduler
      end
      # The job starts only here, once #stop is able to wait for it.
      @answers << true
    rescue ThreadError, NoMemoryError
      raise NoThread
    end

    def serve
      while (request = @requests.pop)
        request.call
        @answers << true
      end
    end

    # A scheduler may never resume the waiting fiber. Ruby kills this thread when it exits.
    def stop_at_exit
      Thread.handle_interrupt(Object => :immediate) { @thread.join }
    ensure
      stop
    end

    def stop
      @cancellable.cancel unless @requests.closed?
      @answers.close
      @thread&.join
    ensure
      # A second Ctrl-C must not end the wait, or a scope might release what C is still reading.
      stop if @thread&.alive?
    end

    def work(recording, job)
      return unless wait_for_answer

      Thread.current[:gtensor_worker] = self
      Fibers::SET_RECORDING.call(recording ? 1 : 0)
      @result = collecting_tensors { Cancellables.with_current(@cancellable) { job[@cancellable] } }
    rescue StandardError, NoMemoryError => e
      @failure = e
    ensure
      @requests.close
    end

    # Scopes belong to a thread, so the call's tensors travel to the caller in one of their own.
    def collecting_tensors
      @scope = NEW_SCOPE.call
      yield
    ensure
      Fibers::SUSPEND.call(@scope)
    end

    # A scope that is dropped unclosed passes its tensors to the enclosing one.
    def adopt_tensors
      Fibers.enter
      Fibers::RESUME.call(@scope)
    ensure
      Native::UNREF.call(@scope)
    end

    # The answer never comes if a callback yields from a fiber that isn't resumed, so this wait must
    # end when Ruby kills its threads to exit. Returning from ensure keeps the kill from reaching C.
    def wait_for_answer
      answer = Thread.handle_interrupt(Object => :immediate) { @answers.pop }
    ensure
      @cancellable.cancel unless answer
      return answer # rubocop:disable Lint/EnsureReturn
    end
  end
  private_constant :Worker
end
