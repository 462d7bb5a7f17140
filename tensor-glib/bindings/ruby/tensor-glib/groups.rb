# frozen_string_literal: true

# Groups of parameters that have settings of their own.
module GTensor
  # Lets add_group take the new group's settings by name, as an optimiser's constructor does.
  module Groups
    def add_group(list = nil, *more, parameters: list, **options)
      settings = list_settings(options)
      # A group can't be removed, so a bad value must be found before it is added.
      apply_settings(make_stand_in, settings) if settings.any?
      super(parameters, *more).tap { apply_settings(self, settings) }
    end

    private

    def list_settings(options)
      options.compact.map do |name, value|
        # For an unknown name, this raises an error that lists the known ones.
        get_setting(0, name)
        [name, {true => 1, false => 0}.fetch(value, value)]
      end
    end

    def apply_settings(optimizer, settings)
      settings.each { |name, value| optimizer.set_setting(optimizer.n_groups - 1, name, value) }
    end

    # Gives an optimiser that refuses the same values as a new group of this one would.
    def make_stand_in
      parameters = [Tensor.zeros([1]).tap { _1.requires_grad = true }]
      get_setting(0, :momentum)
      Optimizer.sgd(parameters)
    rescue Error::InvalidArgument
      # Only SGD has a momentum.
      Optimizer.adam(parameters)
    end
  end

  Optimizer.prepend(Groups)
  private_constant :Groups
end
