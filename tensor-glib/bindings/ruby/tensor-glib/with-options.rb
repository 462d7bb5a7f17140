# frozen_string_literal: true

module GTensor
  # A function and its twin that has further options, such as cross_entropy and cross_entropy_full,
  # as one method. The twin takes any call that the plain function can't.
  class WithOptions
    def initialize(plain, twin)
      @plain = plain
      @twin = twin
    end

    def call(receiver, arguments, keywords)
      signature = @plain.signature
      plain = arguments.size <= signature.parameters.size && signature.accepts?(keywords)
      (plain ? @plain : @twin).call(receiver, arguments, keywords)
    end
  end
  private_constant :WithOptions
end
