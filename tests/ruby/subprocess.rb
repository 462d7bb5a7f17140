# frozen_string_literal: true

require "open3"
require "tmpdir"

# Runs a program that signals itself, or that would crash or hang the tests if it went wrong.
module Subprocess
  # Gives the lines of its output, and how it ended. The limit only ends a hang.
  def run_ruby(code)
    Dir.mktmpdir do |folder|
      output, status = Open3.capture2e("timeout", "--foreground", "-sKILL", "100", RbConfig.ruby,
                                       "-rtensor-glib", "-eTensor = GTensor::Tensor", "-e#{code}",
                                       chdir: folder)
      [output.lines(chomp: true), status]
    end
  end

  def assert_prints(lines, code)
    output, status = run_ruby(code)
    assert_equal [lines, true], [output, status.success?]
  end
end
