# frozen_string_literal: true

module GTensor
  # A kernel that runs on the device of its tensors.
  class Program
    # Launches a number of workgroups, or an Array of numbers. Buffers are keywords or a Hash; a
    # Gio::Cancellable may follow the Hash.
    def run(n_groups, buffers = {}, cancellable = nil, **keywords)
      buffers = buffers.merge(keywords)
      buffers.each do |name, value|
        next if value.is_a?(Tensor) || get_buffer_kind(name) != BufferKind::READ_WRITE

        raise TypeError, "run: #{name} is read_write, so it needs a tensor to store to"
      end
      launch(n_groups, buffers.keys, buffers.values, cancellable)
      nil
    end
  end

  # Makes a program by calls.
  class ProgramBuilder
    # Adds an if around what the block adds. Inside it, begin_else starts the other branch.
    def branch(condition)
      begin_if(condition)
      yield
      end_block
    end

    # Adds a loop around what the block adds, and yields the counter.
    def repeat(name, *range)
      begin_for(name, range)
      yield Expression.input(name)
      end_block
    end
  end
end
