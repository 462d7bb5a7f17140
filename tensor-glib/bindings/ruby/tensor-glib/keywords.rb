# frozen_string_literal: true

module GTensor
  # A Function takes each argument by position or by C's name for it. This gives the same choice to
  # the methods that are written by hand in place of one, whose parameters have C's names.
  module Keywords
    class << self
      def accept(owner, *names)
        front = Module.new
        names.each do |name|
          parameters = owner.instance_method(name).parameters
          front.define_method(name) do |*arguments, **keywords, &block|
            arguments += Keywords.take(name, parameters, arguments.size, keywords) if keywords.any?
            super(*arguments, **keywords, &block)
          end
        end
        owner.prepend(front)
      end

      # Removes the values of the remaining positional parameters from the keywords, and gives them
      # in order. An optional one that is passed over gets nil.
      def take(function, parameters, n_given, keywords)
        wanted = parameters.select { |kind, _| kind in :req | :opt }.drop(n_given)
        values = wanted.map do |kind, name|
          keywords.delete(name) { refuse(function, "#{name} is missing") if kind == :req }
        end
        return values if keywords.empty? || parameters.assoc(:keyrest)

        refuse(function, "unknown or repeated keyword #{keywords.keys.first.inspect}")
      end

      private

      def refuse(function, reason) = raise(ArgumentError, "#{function}: #{reason}")
    end
  end
  private_constant :Keywords
end
