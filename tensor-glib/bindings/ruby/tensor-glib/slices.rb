# frozen_string_literal: true

module GTensor
  # The Enumerator of a tensor's slices along an axis. Ruby's own would run Tensor#each in a hidden
  # fiber to answer +next+, which zip relies on, and a fiber has its own scopes and gradient mode.
  # This one makes each view in the fiber that asks for it.
  class Slices < Enumerator
    def initialize(tensor, axis)
      @tensor = tensor
      @axis = axis
      length = -> { tensor.shape[axis.is_a?(Integer) ? axis : tensor.find_axis(axis)] }
      super(length) { |out| tensor.each(axis:) { out.yield(_1) } }
    end

    def peek
      @iterator ||= @tensor.iterate_axis(@axis)
      # Only an Enumerator that ends can make a StopIteration that has a result.
      @peek ||= @iterator.next_value || Enumerator.new { @tensor }.next
    end

    def next = peek.tap { @peek = nil }
    def peek_values = [peek]
    def next_values = [self.next]
    def rewind = tap { @iterator = @peek = nil }
    def inspect = "#<Enumerator: #{@tensor.inspect}:each(axis: #{@axis.inspect})>"

    def to_enum(method = :each, *arguments, **keywords)
      plain = method == :each && arguments.empty? && keywords.empty? && !block_given?
      plain ? Slices.new(@tensor, @axis) : super
    end
    alias enum_for to_enum
  end
  private_constant :Slices
end
