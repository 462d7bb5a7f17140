# frozen_string_literal: true

module GTensor
  # Python's names for C's parameters, and the singular of some lists. They are keywords too.
  module Synonyms
    COMMON = {
      absolute: :atol, axes: :axis, correction: :ddof, data_type: :dtype, deviation: :std,
      epsilon: :eps, high: :max, keep_dimensions: :keepdims, learning_rate: :lr, low: :min,
      min_length: :minlength, n_values: :num, order: :ord, relative: :rtol, shifts: :shift,
      tolerance: :rtol
    }.freeze
    # Those that suit only one function.
    OWN = {
      "choice" => {shape: :size, weights: :p},
      "cov" => {frequencies: :fweights, weights: :aweights},
      "diag" => {offset: :k}, "diff" => {order: :n}, "eye" => {offset: :k},
      "polyfit" => {degree: :deg}, "tril" => {offset: :k}, "triu" => {offset: :k}
    }.freeze

    def self.of(function, name) = [COMMON[name], OWN.dig(function, name)].compact
  end
  private_constant :Synonyms
end
