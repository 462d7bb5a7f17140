# frozen_string_literal: true

require_relative "synonyms"

module GTensor
  # Matches a call's positional arguments and keywords to the parameters of a C function.
  class Signature
    # Ruby looks these up faster than it shifts.
    BITS = Array.new(32) { 1 << _1 }.freeze
    MISSING = Object.new.freeze

    attr_reader :parameters

    def initialize(function, parameters)
      @function = function
      @parameters = parameters
      @size = parameters.size
      @places = find_places
      @defaults = parameters.map { _1.optional? ? _1.default : MISSING }
      @tails = (0..@size).map { @defaults.drop(_1) }
      @required = (0...@size).reject { parameters[_1].optional? }
      @required_bits = @required.sum { 1 << _1 }
      # A call with this many positional arguments lacks none.
      @enough = (@required.last || -1) + 1
      @skippable = [*0...@enough] - @required
      @starts_with_type = parameters.first&.kind == "DataType" && !@skippable.delete(0).nil?
    end

    def accepts?(keywords) = keywords.all? { |key, _| @places.key?(key) }

    # The parameters to which a call gives no value.
    def unserved(arguments, keywords)
      named = keywords.keys.filter_map { @places[_1] }
      @parameters.drop(arguments.size) - @parameters.values_at(*named)
    end

    # Gives a value for each parameter. It may change the arguments and the keywords.
    def bind(receiver, arguments, keywords)
      place_type(arguments, keywords) if @starts_with_type
      return arguments if arguments.size == @size && keywords.empty?

      gather(arguments) if arguments.size > @size
      skip_optional(arguments, keywords) if arguments.size < @enough
      values = arguments + @tails[arguments.size]
      given = place_keywords(values, keywords, BITS[arguments.size] - 1)
      check_required(receiver, values) unless given & @required_bits == @required_bits
      values
    end

    def refuse(reason) = raise(ArgumentError, "#{@function}: #{reason}")

    private

    def find_places
      own = @parameters.map(&:name).each_with_index.to_h
      others = own.flat_map { |name, place| Synonyms.of(@function, name).product([place]) }
      others.to_h.merge(own)
    end

    # The type of a new tensor comes first in C. Here it may also come last, by name, or not at all.
    def place_type(arguments, keywords)
      return if arguments.first.nil? || Names.type?(arguments.first)

      if ends_with_type?(arguments)
        arguments.rotate!(-1)
      else
        key = keywords.key?(:dtype) ? :dtype : :data_type
        arguments.unshift(keywords.delete(key) || @defaults.first)
      end
      check_shape(arguments)
    end

    # At the place of an enumeration, a Symbol names one of its members.
    def ends_with_type?(arguments)
      Names.type?(arguments.last) && !@parameters[arguments.size]&.type&.enum?
    end

    # NumPy's normal(0, 1) has no shape, and randn(2, 3) nothing else.
    def check_shape(arguments)
      return if arguments.size < 3 || arguments[1].is_a?(Array)
      return unless @parameters[1].name == :shape && (@size > 3 || @parameters[2]&.optional?)

      refuse("the shape comes first, as an Array; the parameters are #{names}")
    end

    # The items of a list that is the last parameter need no brackets, as in reshape(2, 3).
    def gather(arguments)
      unless @parameters.last&.list? && arguments.drop(@size - 1).none?(Array)
        refuse("wrong number of arguments (given #{arguments.size}, expected #{names})")
      end
      arguments << arguments.pop(arguments.size - @size + 1)
    end

    # As in a Ruby method, required parameters are served first: arange(5) is given its stop.
    def skip_optional(arguments, keywords)
      return if arguments.empty?

      @skippable.each do |place|
        break if place >= arguments.size

        unserved = @required.select { _1 >= arguments.size } - keywords.keys.map { @places[_1] }
        break if unserved.empty?

        key = keywords.keys.find { @places[_1] == place }
        arguments.insert(place, key ? keywords.delete(key) : @defaults[place])
      end
    end

    # Both +given+ and the result have a bit for each parameter that has its value.
    def place_keywords(values, keywords, given)
      return given if keywords.empty?

      keywords.each do |key, value|
        place = @places[key] or refuse("unknown keyword #{key.inspect}; there are #{names}")
        refuse("#{key} is given twice") if given[place] == 1
        given |= BITS[place]
        values[place] = value
      end
      given
    end

    def check_required(receiver, values)
      @required.each do |place|
        next unless MISSING.equal?(values[place])

        name = @parameters[place].name
        values[place] = implied(name, receiver, values) or refuse("#{name} is missing")
      end
    end

    # A vector has only one axis to mean, and a matrix with no number of columns is square.
    def implied(name, receiver, values)
      case name
      when :axis then 0 if receiver.is_a?(Tensor) && receiver.n_dimensions == 1
      when :n_columns then values[@places[:n_rows]] if @places.key?(:n_rows)
      end
    end

    def names = @parameters.map(&:name).inspect
  end
  private_constant :Signature
end
